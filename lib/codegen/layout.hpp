#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "schema/properties.hpp"

// What everything in a package is called, and which header it is in.
namespace costack::codegen {

struct Name {
  std::string space{};  ///< Inside `costack::pkg`, such as `kubernetes::apps::v1`.
  std::string stem{};
};

/// What has a header of its own: a resource, a function, a named type or the configuration.
struct Unit {
  std::string path{};
  Name name{};
  const schema::Resource* resource = nullptr;
  const schema::Function* function = nullptr;
  const schema::Enum* enumeration = nullptr;
  bool is_config = false;
  std::string arguments{};    ///< The name of its struct of arguments.
  std::string result{};       ///< And of a function's result.
  std::string types_space{};  ///< Where the types that only it uses are.
  Name state{};               ///< The struct that helps to read a resource.

  std::size_t home = 0;               ///< Units that refer to each other share the header of one of them.
  std::vector<std::size_t> guests{};  ///< Those whose home this is, itself included.
  std::vector<std::size_t> shapes{};  ///< In no order.
};

/// One shape of an object that is in use.
struct Shape {
  const schema::Object* object = nullptr;
  Name name{};
  std::size_t unit = 0;
  std::size_t order = 0;   ///< Above that of each struct that it holds in place.
  std::size_t weight = 0;  ///< Its members, with theirs.
  bool in_plain_slot = false;

  bool leads_to_replacement = false;    ///< It, or something inside, has a property with `replace_on_changes`.
  bool leads_to_secret = false;         ///< Or one that is secret.
  std::map<std::string, Array> tags{};  ///< The values of unions' discriminators that mean it.
};

class Layout {
 public:
  explicit Layout(const schema::Package& source);

  /// That of a package which this one refers to, or itself.
  [[nodiscard]] const Layout& of(const schema::Package* other) const;
  /// Null if it is not in use.
  [[nodiscard]] const Shape* find(const schema::Object* object) const;
  /// For a resource, a function or an enum.
  [[nodiscard]] const Unit& unit_of(const void* item) const { return units[unit_indices.at(item)]; }
  /// Whether a struct of arguments holds `inner` as a member. It cannot hold itself, nor too much.
  /// `outer` is null for the arguments of a resource or a function.
  [[nodiscard]] bool holds_in_place(const Shape* outer, const Shape& inner) const;

  const schema::Package& package;
  std::string name;
  std::string package_path;  ///< Empty for a module, which has no plugin to describe.
  std::vector<Unit> units;
  std::vector<Shape> shapes;
  std::unordered_map<const void*, std::size_t> unit_indices;
  std::unordered_map<const schema::Object*, std::size_t> shape_indices;

 private:
  std::vector<std::unique_ptr<const Layout>> dependencies_;
};

}  // namespace costack::codegen
