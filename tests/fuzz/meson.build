# With -Dfuzz=true these are libFuzzer programs, for ./run. Otherwise each replays its seeds as a test.
fuzz_targets = [
  'cron', 'dates', 'duration', 'framing', 'instant', 'on_calendar', 'pattern', 'request',
  'scanner', 'zone_file',
]
fuzz_common = files('fuzz.c', 'schedule.c')

if get_option('fuzz')
  if cc.get_id() != 'clang'
    error('The fuzz option needs clang: set a new build folder up with CC=clang.')
  endif
  # The code under test is compiled again here, so that the rest of the build stays plain.
  sanitize = ['-fsanitize=address,undefined,fuzzer', '-fno-sanitize-recover=all']
  fuzz_base = declare_dependency(
    include_directories: top_include,
    dependencies: jansson,
    compile_args: sanitize,
    link_args: sanitize,
    link_with: static_library('fuzzed',
      fuzz_common, proto_sources, base_sources, calendar_sources, core_sources, record_sources,
      transfer_sources, rpc_sources,
      implicit_include_directories: false,
      dependencies: jansson,
      include_directories: top_include,
      c_args: sanitize))
else
  fuzz_base = declare_dependency(
    dependencies: [rpc, jansson],
    link_with: static_library('replay', fuzz_common, 'replay.c', dependencies: rpc))
endif

foreach name : fuzz_targets
  program = executable('fuzz-' + name, name + '.c', dependencies: fuzz_base)
  if not get_option('fuzz')
    seeds = name == 'zone_file' ? '/usr/share/zoneinfo/Europe/Dublin' : files('seeds' / name + '.txt')
    test('fuzz-seeds-' + name, program, args: seeds, kwargs: test_options)
  endif
endforeach
