#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "module/config/declarations.hpp"
#include "module/config/module.hpp"

namespace costack::module {

/// Decodes and checks the files of one folder. If that adds errors to `diagnostics`, the module has gaps, and serves
/// only to find more errors.
[[nodiscard]] std::shared_ptr<const Module> decode(const std::vector<File>& files, hcl::Diagnostics& diagnostics);

/// What an expression may refer to, besides all that its module declares.
struct Permitted {
  bool count = false;
  bool each = false;
  bool self = false;
  /// In a provisioner that runs on destroy, which may not refer to what the module declares.
  bool destroying = false;
  std::string_view check{};
  /// The iterators of the `dynamic` blocks around it.
  std::vector<std::string> iterators{};

  [[nodiscard]] static Permitted inside(const Repetition& repetition) {
    return {.count = repetition.kind == Repetition::Kind::count, .each = repetition.kind == Repetition::Kind::for_each};
  }
};

/// Fills in a module whose names are all there already, so that references resolve as they are met.
class Decoder {
 public:
  Decoder(Module& module, hcl::Diagnostics& diagnostics) noexcept : module_(module), diagnostics_(diagnostics) {}

  // decode_module.cpp
  void run(const Declarations& all);

 private:
  void outline(const Declarations& all);
  void variable(Variable& made, const Declaration& block);
  void variable_type(Variable& made, const hcl::ExpressionPtr& written);
  void variable_default(Variable& made, const hcl::ExpressionPtr& written);
  void output(OutputBlock& made, const Declaration& block);
  void call(ModuleCall& made, const Declaration& block);
  void passed_providers(ModuleCall& made, const hcl::Expression& written);
  void check(const std::string& name, const Declaration& block);
  [[nodiscard]] std::string deprecation(const Declaration& block);
  [[nodiscard]] Repetition repetition(const Declaration& block);
  [[nodiscard]] std::vector<Condition> conditions(const hcl::Body& body, std::string_view type,
                                                  const Permitted& permitted);

  // decode_resource.cpp
  void resource(ResourceBlock& made, const Declaration& block);
  void lifecycle(ResourceBlock& made, const hcl::Body& body, Permitted permitted);
  void ignore_changes(Lifecycle& made, const hcl::Expression& written);
  [[nodiscard]] std::optional<Trigger> trigger(const hcl::ExpressionPtr& written, const Permitted& permitted);
  [[nodiscard]] std::vector<Provisioner> provisioners(const hcl::Body& meta, Permitted permitted);
  /// Whether the keyword that `name` is set to is `other` rather than `usual`.
  [[nodiscard]] bool chooses(const hcl::Body& body, std::string_view name, std::string_view usual,
                             std::string_view other);
  [[nodiscard]] std::optional<Address> address(const Declaration& block, std::string_view name);
  void moved(const Declaration& block);
  void removed(const Declaration& block);
  void import(const Declaration& block);

  // decode_settings.cpp
  void settings(const Declarations& all);
  void language(const hcl::Attribute& attribute);
  void required_version(const hcl::Attribute& attribute);
  [[nodiscard]] RequiredProvider required_provider(const hcl::Attribute& entry);
  void requirement(RequiredProvider& made, const hcl::ObjectItem& item);
  void provider_meta(const hcl::Block& block);
  void provider(ProviderBlock& made, const Declaration& block);
  void require_provider_name(std::string_view name, const hcl::Range& range);
  [[nodiscard]] VersionConstraint version(const hcl::ExpressionPtr& written, VersionConstraint::Subject subject);
  [[nodiscard]] std::optional<ProviderReference> provider_reference(const hcl::ExpressionPtr& written,
                                                                    const Permitted& permitted);

  // decode_expression.cpp
  [[nodiscard]] Expr expr(const hcl::ExpressionPtr& syntax, const Permitted& permitted = {});
  /// Absent if `body` does not set `name`.
  [[nodiscard]] Expr expr(const hcl::Body& body, std::string_view name, const Permitted& permitted = {});
  [[nodiscard]] Arguments arguments(const hcl::Body& body, const Permitted& permitted);
  void note(Uses& uses, const hcl::Expression& expression, const Permitted& permitted);
  void note(Uses& uses, const hcl::Body& body, const Permitted& permitted);
  void note_property(Uses& uses, const hcl::Attribute& property, const Permitted& permitted);
  void note_dynamic(Uses& uses, const hcl::Block& block, const Permitted& permitted);
  void note_call(Uses& uses, const hcl::Call& call);
  [[nodiscard]] hcl::Checked<Reference> reference(const hcl::Traversal& traversal, const Permitted& permitted) const;
  [[nodiscard]] std::vector<Reference> depends_on(const Declaration& block, const Permitted& permitted);
  /// Also takes one in quotes, with a warning, as old modules have them.
  [[nodiscard]] std::optional<hcl::Traversal> traversal(const hcl::Expression& written);
  [[nodiscard]] std::span<const hcl::ExpressionPtr> list(const hcl::Expression& written);
  [[nodiscard]] std::optional<hcl::Value> constant(const hcl::ExpressionPtr& written, const hcl::Type& type);
  [[nodiscard]] std::string text(const hcl::Body& body, std::string_view name);
  [[nodiscard]] bool flag(const hcl::Body& body, std::string_view name, bool usual = false);

  void error(const hcl::Range& range, std::string message, std::string detail = {}) {
    diagnostics_.add(hcl::error(range, std::move(message), std::move(detail)));
  }
  /// The value, or nothing once the errors are reported, at `range` if they have no place.
  template <class T>
  [[nodiscard]] std::optional<T> reported(hcl::Checked<T> checked, const hcl::Range& range = {}) {
    if (!checked) {
      diagnostics_.add(checked.error().located(range));
      return std::nullopt;
    }
    return std::move(checked).value();
  }

  Module& module_;
  hcl::Diagnostics& diagnostics_;
};

}  // namespace costack::module
