#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hcl/value/value.hpp"
#include "tofu/schema.hpp"

namespace costack::module {

/// What one provider offers. All that it gives lives as long as it does.
class ProviderSchema {
 public:
  virtual ~ProviderSchema() = default;

  /// An object: the arguments of a `provider` block.
  [[nodiscard]] virtual const tofu::Type& config() const = 0;
  /// Null if there is none. `name` is bare: `aws_vpc`, `arn_parse`. It may throw an `Error`.
  [[nodiscard]] virtual const tofu::Definition* find(tofu::Category category, std::string_view name) const = 0;
  /// For suggestions.
  [[nodiscard]] virtual std::vector<std::string> names(tofu::Category category) const = 0;
};

using ProviderSchemaPtr = std::shared_ptr<const ProviderSchema>;

/// The type of the values that a schema describes.
[[nodiscard]] hcl::Type to_type(const tofu::Type& schema);

/// `value` with the parts marked that `schema` calls sensitive. An unknown object is opened to mark them.
[[nodiscard]] hcl::Value with_sensitivity(const hcl::Value& value, const tofu::Type& schema);

}  // namespace costack::module
