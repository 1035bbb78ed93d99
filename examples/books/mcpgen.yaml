paginate:
  list_books:
    argument: cursor
    next: next_cursor
    items: items
