#pragma once

#include <compare>
#include <cstddef>
#include <iosfwd>
#include <string_view>

#include <costack/async/result.hpp>
#include <costack/value/detail/shared.hpp>

namespace costack {

/// The type of the resource at the root of every stack.
inline constexpr std::string_view root_stack_type = "pulumi:pulumi:Stack";

/// A resource's identity, `urn:pulumi:STACK::PROJECT::PARENT_TYPE$TYPE::NAME`, or nothing.
/// Immutable and one pointer wide. Copies share the text, and views of it last as long as any copy.
class Urn {
 public:
  Urn() noexcept = default;
  /// Takes `text` unchecked. The parts that it lacks read as empty.
  explicit Urn(std::string_view text);

  [[nodiscard]] static Result<Urn> parse(std::string_view text);
  /// The URN that an engine gives a resource. An empty parent, or the root stack, adds nothing to the qualified type.
  [[nodiscard]] static Urn make(std::string_view stack, std::string_view project, const Urn& parent,
                                std::string_view type, std::string_view name);

  [[nodiscard]] std::string_view str() const noexcept { return text_.view(); }
  [[nodiscard]] bool empty() const noexcept { return str().empty(); }

  [[nodiscard]] std::string_view stack() const noexcept;
  [[nodiscard]] std::string_view project() const noexcept;
  /// The types of the ancestors and of the resource, joined by `$`.
  [[nodiscard]] std::string_view qualified_type() const noexcept;
  [[nodiscard]] std::string_view type() const noexcept;
  /// May contain `::`.
  [[nodiscard]] std::string_view name() const noexcept;

  friend bool operator==(const Urn&, const Urn&) noexcept = default;
  friend std::strong_ordering operator<=>(const Urn& left, const Urn& right) noexcept {
    return left.str() <=> right.str();
  }
  /// For Boost's containers.
  friend std::size_t hash_value(const Urn& urn) noexcept { return std::hash<std::string_view>{}(urn.str()); }
  friend std::ostream& operator<<(std::ostream& out, const Urn& urn);

 private:
  detail::SharedText text_;
};

}  // namespace costack

template <>
struct std::hash<costack::Urn> {
  std::size_t operator()(const costack::Urn& urn) const noexcept { return hash_value(urn); }
};
