server:
  command: [go, run, github.com/mcpgen/mcpgen/examples/issueserver]

learn:
  set: {repo: garden}

paginate:
  list_issues: {argument: page}
  issue_read:get_comments: {argument: page}
