#pragma once

#include <memory>
#include <string>
#include <utility>

#include "schema/package.hpp"

namespace costack::schema {

/// How a loader fills a package. What it gives stays where it is, so definitions can refer to each other before they
/// are filled.
class Builder {
 public:
  struct Shapes {
    Object* plain;
    Object* input;
  };

  Builder();

  [[nodiscard]] Package& package() const noexcept { return *package_; }

  /// The package's one copy of this type.
  [[nodiscard]] const Type* type(Type wanted);
  [[nodiscard]] const Type* input(const Type* element);
  [[nodiscard]] const Type* optional(const Type* element);

  // Each adds to the package's lists. Only an object's token may be set later.
  Shapes add_object(const std::string& token);
  Enum& add_enum(std::string token);
  Resource& add_resource(std::string token);
  Function& add_function(std::string token);
  /// Call it once, when the package has its name.
  Resource& add_provider();

  [[nodiscard]] std::shared_ptr<const Package> finish() &&;

 private:
  struct Storage;

  std::shared_ptr<Package> package_;
  std::shared_ptr<Storage> storage_;
};

}  // namespace costack::schema
