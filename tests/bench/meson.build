# Built with the tests, so that it keeps compiling, but run only by `./dev bench`.
executable('timerd-bench',
  'link.c', 'machine.c', 'main.c', 'plan.c', 'report.c', 'script.c', 'server.c', 'trial.c',
  'systems/beanstalkd.c', 'systems/name.c', 'systems/redis.c', 'systems/relay.c',
  'systems/timerd.c',
  'works/chore.c', 'works/crowd.c', 'works/delivery.c', 'works/downtime.c', 'works/holding.c',
  'works/lateness.c', 'works/subscribers.c',
  dependencies: [proto, threads])
