foreach topic : ['fake_time']
  test(topic, executable(topic, topic + '.c', dependencies: scene),
    suite: 'daemon', kwargs: test_options)
endforeach
