test('proto', executable('test-proto', 'json.c', 'words.c', dependencies: harness),
  kwargs: test_options)
