test('books',
  executable('books_test', 'audit.c', 'books_test.c', link_with: client_helpers,
    dependencies: support),
  kwargs: test_options)
