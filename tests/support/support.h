/* All that a test of the real programs needs:
 *
 *     TEST(a_timer_fires)
 *     {
 *         struct client *client = client_connect(daemon_start(NULL));
 *         call(client, "subscribe", "{}");
 *         expect_json(call(client, "timer.set", "{'name':'tea','after':0}"), "{'remaining':0}");
 *         expect_event(client, "timer.fired", "{'name':'tea','last':true}");
 *     }
 *
 * Whatever these helpers return lasts until the test ends, so tests free nothing. A helper that
 * cannot do its job, or waits longer than PATIENCE, fails the test. */
#pragma once

#include "tests/support/client.h"
#include "tests/support/daemon.h"
#include "tests/support/files.h"
#include "tests/support/harness.h"
#include "tests/support/install.h"
#include "tests/support/json.h"
#include "tests/support/process.h"
