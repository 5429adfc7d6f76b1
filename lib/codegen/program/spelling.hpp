#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "codegen/member_names.hpp"
#include "pcl/program.hpp"

namespace costack::codegen {

/// What a file needs besides its own code.
struct Preamble {
  std::string file{};  ///< Empty for `main.cpp`.
  std::set<std::string> standard{};
  std::set<std::string> library{};
  std::set<std::string> local{};
  std::string structs{};
};

struct ComponentNames {
  std::string type;
  std::string file;
  std::map<std::string, std::string> parameters{};
  std::map<std::string, std::string> outputs{};
};

/// `name` as that of a variable, which hides nothing that generated code uses.
[[nodiscard]] std::string variable_name(std::string_view name, bool in_component);

/// What types and their members are called. Naming one adds what it needs to the present file's preamble.
class Spelling {
 public:
  Spelling();

  /// Begins a file. Whatever it may include must have been written already.
  void begin(std::string file) { preamble = {.file = std::move(file)}; }
  /// A struct is named after the first variable that holds it.
  void suggest_name(const pcl::Type& type, const std::string& name);

  [[nodiscard]] std::string type(const pcl::Type& type);
  [[nodiscard]] std::string function(const schema::Function& function);
  /// One of `costack::fn`.
  [[nodiscard]] std::string helper(std::string_view name);
  [[nodiscard]] std::string enumerator(const pcl::Type& enumeration, const Value& value);
  /// Of an object, a resource or a struct. Empty if it has no such property.
  [[nodiscard]] std::string member(const pcl::Type& owner, const std::string& name);
  [[nodiscard]] std::string method(const pcl::Type& resource, const std::string& name);
  /// Whether a property hides this member of every resource.
  [[nodiscard]] bool hides(const pcl::Type& resource, std::string_view name);
  [[nodiscard]] const ComponentNames& component(const pcl::Module& module);

  [[nodiscard]] const Layout& layout(const schema::Package& package);
  [[nodiscard]] const Shape& shape(const schema::Object& object);

  Preamble preamble;

 private:
  struct Struct {
    std::string name;
    std::string file;
  };

  [[nodiscard]] std::string standard(const char* header, std::string name);
  [[nodiscard]] std::string generated(const Unit& unit, const std::string& space, const std::string& stem);
  [[nodiscard]] std::string own(const std::string& name, const std::string& file);
  [[nodiscard]] std::string record(const pcl::Type& type);
  [[nodiscard]] std::string list_of(const std::vector<const pcl::Type*>& types);
  [[nodiscard]] const std::vector<std::string>& members(const pcl::Type& owner);

  NameScope type_names_;
  NameScope file_names_;
  std::map<const schema::Package*, std::unique_ptr<Layout>> layouts_;
  std::map<const pcl::Type*, std::vector<std::string>> members_;
  std::map<const pcl::Type*, std::string> suggestions_;
  std::map<const pcl::Type*, Struct> structs_;
  std::map<const pcl::Module*, ComponentNames> components_;
};

}  // namespace costack::codegen
