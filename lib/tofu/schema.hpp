#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tofu/methods.hpp"
#include "tofu/type.hpp"

namespace costack::tofu {

/// The module of a token.
enum class Category { resource, data, ephemeral, function };

/// A resource type, a data source, an ephemeral resource or a function.
struct Definition {
  std::string name{};
  std::int64_t version = 0;
  Type type{};  ///< An object. For a function, a tuple of its named parameters, of which a variadic one is a list.
  std::shared_ptr<const Documentation> documentation{};  ///< As in a `Member`.

  // For a function only.
  bool variadic = false;
  std::vector<bool> takes_unknowns{};
  Type result{};
};

/// A provider's schema. A definition is decoded when it is first asked for. Safe on any thread.
class Schema {
 public:
  /// `reply` is the provider's answer to the schema call. Throws if it is malformed or reports an error.
  Schema(Protocol protocol, std::string_view reply);
  Schema(Schema&&) noexcept;
  Schema& operator=(Schema&&) noexcept;
  ~Schema();

  [[nodiscard]] Protocol protocol() const noexcept { return protocol_; }
  [[nodiscard]] const Type& config() const noexcept { return config_; }
  [[nodiscard]] const std::optional<Type>& meta() const noexcept { return meta_; }
  [[nodiscard]] bool plans_removal() const noexcept { return plans_removal_; }
  /// Whether a process works without having been asked for its schema.
  [[nodiscard]] bool may_be_cached() const noexcept { return may_be_cached_; }

  /// What `token` names. Throws if that is not of this category, or there is no such thing.
  [[nodiscard]] const Definition& find(Category category, std::string_view token) const;

  /// In order.
  [[nodiscard]] std::vector<std::string> names(Category category) const;
  /// Decodes one of `names` with its documentation, and does not keep it. It must not have been found before.
  [[nodiscard]] Definition documented(Category category, const std::string& name) const;
  [[nodiscard]] Definition documented_config() const;

 private:
  struct Index;

  Protocol protocol_;
  std::string config_bytes_;
  Type config_;
  std::optional<Type> meta_;
  bool plans_removal_ = false;
  bool may_be_cached_ = false;
  std::unique_ptr<Index> index_;
};

/// The module of that category's tokens.
[[nodiscard]] std::string_view module_of(Category category) noexcept;
/// The category that a token's module names, if any.
[[nodiscard]] std::optional<Category> category_of(std::string_view token);

}  // namespace costack::tofu
