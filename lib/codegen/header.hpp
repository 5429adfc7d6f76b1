#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "codegen/layout.hpp"

namespace costack::codegen {

/// One header as it is written. Naming something makes the header include or declare it.
class Header {
 public:
  /// `home` is the unit whose header this is, or null for the one that describes the package.
  Header(const Layout& package_layout, const Unit* home) : layout(package_layout), home_(home) {}

  /// Starts a declaration in this namespace.
  void begin(const std::string& space);
  void write(std::string_view text) { body_ += text; }
  /// A table goes at the end, where every struct is complete.
  void write_table(const std::string& space, std::string text) { tables_.emplace_back(space, std::move(text)); }
  /// Says that the present namespace has this type from here on.
  void defines(const std::string& stem) { defined_.insert(space_ + "::" + stem); }
  /// The attribute for a deprecated declaration and then `gap`, or nothing. The header's own uses give no warning.
  [[nodiscard]] std::string deprecation(const std::optional<std::string>& message, std::string_view gap = "\n  ");

  /// A description as whole `///` lines, with C++ names for its references.
  [[nodiscard]] std::string comment(std::string_view text, std::string_view indent) const;

  // Each gives text for use in the present namespace.
  [[nodiscard]] std::string spell(const Name& name) const;
  [[nodiscard]] std::string package_function();
  /// The struct of arguments for an input shape. `plain` asks for the one that refuses outputs, if there is one.
  [[nodiscard]] std::string arguments(const schema::Object& object, bool plain);
  /// What an `Arg` of this type takes.
  [[nodiscard]] std::string input_type(const schema::Type& type);
  [[nodiscard]] std::string output_type(const schema::Type& type);
  /// The address of the table of secrets for what `name` names, which is in `unit`.
  [[nodiscard]] std::string secrets(const Layout& owner, const Unit& unit, const Name& name);
  /// A type that a function's unit declares.
  [[nodiscard]] std::string companion(const Unit& unit, const std::string& stem);

  void include(const std::string& path) { includes_.insert(path); }
  [[nodiscard]] const std::set<std::string>& includes() const noexcept { return includes_; }
  [[nodiscard]] std::string finish();

  const Layout& layout;

 private:
  enum class Declared : std::uint8_t { structure, resource, object, table, elsewhere };

  [[nodiscard]] std::string refer(const Layout& owner, const Unit& unit, const Name& name, Declared declared);
  [[nodiscard]] std::string bare_type(const schema::Type& type, bool is_input);
  void enter(const std::string& space);

  const Unit* home_;
  std::string space_;
  std::string body_;
  std::set<std::string> includes_;
  std::unordered_set<std::string> defined_;
  std::vector<std::pair<std::string, std::string>> forward_;
  std::vector<std::pair<std::string, std::string>> tables_;
  bool has_deprecations_ = false;
};

// structs.cpp

/// A struct of arguments. `shape` is null for those of a resource or a function. Gives whether any is required.
bool write_arguments(Header& header, const Name& name, const schema::Properties& properties, const Shape* shape,
                     bool plain);
/// An object that a provider gives.
void write_object(Header& header, const Name& name, const schema::Properties& properties, const Shape* shape);
void write_enum(Header& header, const Name& name, const schema::Enum& enumeration);
/// The type that a property is read as, and its `sdk::Key`, which ends with `more`.
[[nodiscard]] std::pair<std::string, std::string> reading_of(Header& header, const schema::Property& property,
                                                             std::string_view more = {});
/// An `sdk::Preset`.
[[nodiscard]] std::string preset_of(const schema::Property& property);

// secrets.cpp

/// Whether a value of this type can have a secret property inside it.
[[nodiscard]] bool holds_secrets(const Layout& layout, const schema::Type& type);
[[nodiscard]] bool has_secrets(const Layout& layout, const schema::Properties& properties);
/// The table of where these properties, or a result of this type, have secrets. There must be some.
void write_secrets(Header& header, const Name& name, const schema::Properties& properties);
void write_secrets(Header& header, const Name& name, const schema::Type& type);

// members.cpp

void write_package(Header& header);
void write_config(Header& header, const Unit& unit);
/// Its arguments and result, and the function itself unless it is a method.
void write_function(Header& header, const Unit& unit);
void write_resource(Header& header, const Unit& unit);
void write_module(Header& header, const Unit& unit);

}  // namespace costack::codegen
