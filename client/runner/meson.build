libpam = cc.find_library('pam', has_headers: 'security/pam_appl.h')

runner_sources = enabling_sources + files(
  'cgroup.c', 'child.c', 'descendants.c', 'descriptors.c', 'ensure.c', 'env_file.c',
  'environment.c', 'keeper.c', 'launch.c', 'lease.c', 'log.c', 'log_writer.c', 'relay.c',
  'run.c', 'standing.c', 'supervisor.c', 'transcript.c', 'upgrade.c', 'worker.c')
