// Each case must fail to compile, with the message that CMakeLists.txt names. With none, this compiles.

#include <costack/pkg/zoo/get_gate.hpp>
#include <costack/pkg/zoo/pen.hpp>
#include <costack/pkg/zoo/tour.hpp>

using namespace costack;
using namespace pkg::zoo;

void program(Context& ctx, const Output<std::int64_t>& number, const Output<Gate>& gate) {
  const Pen pen(ctx, "pen", {.gate = gate, .name = "a", .size = number});
  const Tour tour(ctx, "tour", {.entrance = {.name = gate.name()}, .minutes = 5, .stops = {gate.name()}});
#if defined(MISSING)
  const Pen bad(ctx, "bad", {.size = 1});
#elif defined(MISSING_INSIDE)
  number.apply(ctx, [](Context& inner, std::int64_t) { const Pen bad(inner, "bad", {.gates = {{}}, .name = "a"}); });
#elif defined(MISSING_OBJECT)
  const Tour bad(ctx, "bad", {.minutes = 5});
#elif defined(WRONG_TYPE)
  const Pen bad(ctx, "bad", {.name = "a", .size = 1.5});
#elif defined(WRONG_OUTPUT)
  const Pen bad(ctx, "bad", {.name = "a", .tags = {{"size", number}}});
#elif defined(WRONG_OBJECT)
  const Pen bad(ctx, "bad", {.family = gate, .name = "a"});
#elif defined(NO_OBJECT)
  const Pen bad(ctx, "bad", PenArgs{.gate = "front", .name = "a"});
#elif defined(PLAIN)
  const Tour bad(ctx, "bad", {.entrance = {.name = "a"}, .minutes = number});
#elif defined(PLAIN_OBJECT)
  const Tour bad(ctx, "bad", {.entrance = gate});
#elif defined(NO_VALUE)
  const Pen bad(ctx, "bad", {.name = std::nullopt});
#elif defined(BRACES)
  const Pen bad(ctx, "bad", {.extra = {"one"}, .name = "a"});
#elif defined(EMPTY)
  const Pen bad(ctx, "bad", {.name = "a", .size = {}});
#elif defined(UNKNOWN)
  const Pen bad(ctx, "bad", {.name = "a", .sise = 1});
#elif defined(UNKNOWN_NAMED)
  const Pen bad(ctx, "bad", PenArgs{.name = "a", .sise = 1});
#elif defined(DEPRECATED)
  const Pen bad(ctx, "bad", {.name = "a", .old_name = "b"});
#endif
}
