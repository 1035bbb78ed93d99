## What this file can hold. ${NAME} and ${NAME:-default} are expanded under "server",
## and paths there start from this folder.
#
# server:
#   url: https://host/mcp              # or command: [npx, -y, some-server]
#   headers:
#     Authorization: Bearer ${TOKEN}
#
# include: ["issue_*"]                 # keep only these tools
# exclude: ["*_delete"]
# read_only: true                      # keep only the tools marked read-only
# trim_prefix: github_                 # dropped from Go names
# fake: true                           # a typed Fake, for tests
#
# operations:                          # a method for each value of an enum argument
#   search: kind                       # method, action and operation are found unasked
#   "admin_*": false
#
# rename:
#   issue_read: ReadIssue              # a tool
#   issue_read.repo: Repository        # a field
#
# bind:                                # Go types of your choice, for fields
#   "*.milestone": int64
#
# bind_output:                         # and for a tool's whole output
#   issue_read: example.com/app/model.Issue
#
# paginate:                            # adds an iterator over all pages
#   list_issues:
#     argument: after
#     next: pageInfo.endCursor
#     more: pageInfo.hasNextPage
#     items: issues
