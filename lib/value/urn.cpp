#include <ostream>

#include <costack/value/urn.hpp>

namespace costack {
namespace {

constexpr std::string_view prefix = "urn:pulumi:";
constexpr std::string_view separator = "::";

// What follows the first `count` parts of `urn`. It has no data at all if there are fewer.
std::string_view after_parts(std::string_view urn, int count) noexcept {
  if (!urn.starts_with(prefix)) {
    return {};
  }
  urn.remove_prefix(prefix.size());
  for (; count > 0; --count) {
    const std::size_t end = urn.find(separator);
    if (end == std::string_view::npos) {
      return {};
    }
    urn.remove_prefix(end + separator.size());
  }
  return urn;
}

std::string_view part(std::string_view urn, int index) noexcept {
  const std::string_view rest = after_parts(urn, index);
  return rest.substr(0, rest.find(separator));
}

}  // namespace

Urn::Urn(std::string_view text) : text_(text.empty() ? detail::SharedText() : detail::SharedText({text})) {}

Result<Urn> Urn::parse(std::string_view text) {
  if (after_parts(text, 3).data() == nullptr) {
    return Error::disclosed(Errc::invalid_argument, "a URN must have the form urn:pulumi:STACK::PROJECT::TYPE::NAME");
  }
  return Urn(text);
}

Urn Urn::make(std::string_view stack, std::string_view project, const Urn& parent, std::string_view type,
              std::string_view name) {
  std::string_view ancestors = parent.qualified_type();
  if (ancestors == root_stack_type) {
    ancestors = {};
  }
  Urn urn;
  urn.text_ = detail::SharedText(
      {prefix, stack, separator, project, separator, ancestors, ancestors.empty() ? "" : "$", type, separator, name});
  return urn;
}

std::string_view Urn::stack() const noexcept { return part(str(), 0); }
std::string_view Urn::project() const noexcept { return part(str(), 1); }
std::string_view Urn::qualified_type() const noexcept { return part(str(), 2); }
std::string_view Urn::name() const noexcept { return after_parts(str(), 3); }

std::string_view Urn::type() const noexcept {
  const std::string_view qualified = qualified_type();
  const std::size_t last = qualified.rfind('$');
  return last == std::string_view::npos ? qualified : qualified.substr(last + 1);
}

std::ostream& operator<<(std::ostream& out, const Urn& urn) { return out << urn.str(); }

}  // namespace costack
