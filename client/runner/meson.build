# Before 1.5.1 it has no pkg-config file, and the ports have only its header.
cc.has_header('security/pam_appl.h', required: true)
libpam = declare_dependency(link_args: '-lpam')

runner_sources = enabling_sources + files(
  'cgroup.c', 'child.c', 'descendants.c', 'descriptors.c', 'ensure.c', 'env_file.c',
  'environment.c', 'keeper.c', 'launch.c', 'lease.c', 'log.c', 'log_writer.c', 'relay.c',
  'run.c', 'standing.c', 'supervisor.c', 'transcript.c', 'upgrade.c', 'worker.c')
