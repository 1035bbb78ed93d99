bind:
  users.since: UserID
  rows.offset: uint16
  admin.page: int
bind_output:
  users: UserPage
  rows: Rows
  admin:tags: Tags
paginate:
  users: {argument: since, next: paging.next, more: paging.has_more, items: users}
  rows: {argument: offset}
  admin:tags: {argument: page, items: tags}
