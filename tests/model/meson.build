test('model', executable('test-model',
    'backup.c', 'lockstep.c', 'machine.c', 'main.c', 'observe.c', 'requests.c', 'setting.c',
    'slices.c', 'transfer.c', 'workers.c', 'naive/edit.c', 'naive/facts.c', 'naive/jobs.c',
    'naive/kept.c', 'naive/occurrences.c', 'naive/reports.c', 'naive/runs.c', 'naive/skips.c',
    'naive/time.c', 'naive/timers.c', 'naive/work.c',
    implicit_include_directories: false,
    dependencies: [core_driver, transfer]),
  kwargs: test_options)

test('model-books', executable('test-model-books',
    'backup.c', 'books/census.c', 'books/dates.c', 'books/ledger.c', 'books/main.c',
    'books/moves.c', 'books/play.c', 'books/promises.c',
    implicit_include_directories: false,
    dependencies: [core_driver, transfer]),
  kwargs: test_options)
