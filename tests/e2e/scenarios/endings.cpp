// Scenarios that make the first of three files, and then end in one way or another.

#include <csignal>
#include <cstdlib>
#include <stdexcept>

#include <sys/resource.h>

#include "scenario.hpp"

namespace costack::e2e {
namespace {

void make_the_rest(Context& ctx) {
  file(ctx, "second", "2");
  file(ctx, "third", "3");
}

Output<void> after_first_file(Context& ctx, Program ending) {
  co_await file(ctx, "first", "1").id();
  co_await ending(ctx);
}

Program then(Program ending) {
  return [ending = std::move(ending)](Context& ctx) { return after_first_file(ctx, ending); };
}

void throws(Context& /*ctx*/) { throw std::runtime_error("the disk is on fire"); }

void crashes(Context& /*ctx*/) {
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  std::raise(SIGSEGV);
}

Output<void> drops_a_promise(Context& ctx) {
  const Output<void> never = Promise<void>(ctx.runtime(), "permission to go on").output();  // Dropped.
  co_await never;
  make_the_rest(ctx);
}

void waits_in_a_cycle(Context& ctx) {
  const Promise<std::string> later(ctx.runtime());
  const CustomResource second = file(ctx, "second", later.output());  // One link.
  const CustomResource third = file(ctx, "third", second.id());       // Another link.
  later.resolve_from(third.id());
}

void swallows_an_error(Context& ctx) {
  failed<void>(Error::disclosed(Errc::failed, "the lookup failed"))
      .apply(ctx, make_the_rest)
      .recover([](const Error& /*error*/) {});
}

void ignores_a_callback(Context& ctx) {
  ctx.invoke("probe:index:echo", {}, {.package = probe}).apply([](const Value& /*result*/) {
    throw std::runtime_error("nobody waits for this");
  });
}

void fails_an_input(Context& ctx) {
  const Output<std::string> content = failed<std::string>(Error::disclosed(Errc::failed, "there is no content"));
  file(ctx, "third", file(ctx, "second", content).id());
}

}  // namespace

Scenarios ending_scenarios() {
  return {{"three-files", then(make_the_rest)},
          {"one-file", then([](Context& /*ctx*/) {})},
          {"throws", then(throws)},
          {"discards-status", then(throws)},
          {"exits", then([](Context& /*ctx*/) { std::exit(0); })},
          {"crashes", then(crashes)},
          {"drops-a-promise", then(drops_a_promise)},
          {"waits-in-a-cycle", then(waits_in_a_cycle)},
          {"swallows-an-error", then(swallows_an_error)},
          {"ignores-a-callback", then(ignores_a_callback)},
          {"fails-an-input", then(fails_an_input)},
          {"logs-an-error", then([](Context& ctx) { ctx.log().error("this will not do"); })}};
}

}  // namespace costack::e2e
