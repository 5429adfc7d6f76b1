// The errors that templates throw, kept out of line so that they stay small.

#include <costack/async/input.hpp>
#include <costack/async/resolution.hpp>

namespace costack::detail {

void NodeRef::throw_empty() {
  throw Error::disclosed(Errc::misuse, "an empty output was used: it was never assigned, or was moved from", {});
}

void throw_no_runtime() {
  throw Error::disclosed(Errc::misuse,
                         "this needs a runtime, and none is running here: call output coroutines from Runtime::spawn "
                         "or from another output coroutine, not from main or a bare asio::awaitable",
                         {});
}

void throw_foreign_output(std::source_location where) {
  throw Error::disclosed(Errc::misuse, "this output belongs to another runtime; cross over with async_wait", where);
}

void throw_no_value(const Node& settled) {
  if (settled.end() == End::failed) {
    throw Error(settled.error());
  }
  throw Error::disclosed(Errc::misuse, "value() was called on an unknown output; test known() first", settled.where);
}

void throw_no_error() {
  throw Error::disclosed(Errc::misuse, "error() was called on an output that did not fail; test failed() first", {});
}

void throw_inexact_input() {
  throw Error::disclosed(Errc::type_mismatch, "a number does not fit the input's type exactly", {});
}

}  // namespace costack::detail
