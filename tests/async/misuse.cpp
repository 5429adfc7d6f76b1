// Each macro selects one accident that must not compile. With none, this holds what must.

#include <functional>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>

#include <costack/async/output.hpp>

using costack::Output;
using Text = Output<std::string>;

#if defined(STREAM)
void use(std::ostream& stream, Text text) { stream << text; }
#elif defined(FMT)
std::string use(Text text) { return fmt::format("{}", text); }
#elif defined(ADD_AFTER)
std::string use(std::string prefix, Text text) { return prefix + text; }
#elif defined(ADD_BEFORE)
std::string use(Text text) { return text + "suffix"; }
#elif defined(APPEND)
void use(std::string prefix, Text text) { prefix += text; }
#elif defined(COMPARE)
bool use(Text text) { return text == "a"; }
#elif defined(IF)
void use(Output<bool> flag) {
  if (flag) {
  }
}
#elif defined(REFERENCE)
Text use(const std::string& text) { co_return text; }
#elif defined(POINTER)
Text use(int, const char* text) { co_return text; }
#elif defined(STRING_VIEW)
Text use(std::string_view text) { co_return std::string(text); }
#elif defined(SPAN)
Output<int> use(std::span<int> numbers) { co_return numbers[0]; }
#elif defined(RANGE_VIEW)
#include <range/v3/view/ref.hpp>
Output<int> use(ranges::ref_view<std::vector<int> > numbers) { co_return *numbers.begin(); }
#elif defined(MEMBER)
struct Plain {
  Output<int> use() { co_return 1; }
};
#elif defined(AWAIT)
Output<void> use() { co_await std::suspend_always{}; }
#else
struct Kept : costack::OutlivesItsCoroutines {
  Output<int> use() const { co_return 1; }
};
Text vouched(std::reference_wrapper<const std::string> text) { co_return text.get(); }
Output<void> registers(costack::Context&, std::string) { co_return; }
Text in_lambda(Text text) {
  return text.apply([text](std::string first) -> Text { co_return first + co_await text; });
}
#endif
