#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "hcl/syntax/body.hpp"
#include "pcl/builder.hpp"
#include "pcl/comments.hpp"
#include "pcl/packages.hpp"

namespace costack::pcl {

/// What the binders of a program's folders share.
struct Workspace {
  const Environment& environment;
  Program& program;
  Packages packages{environment};
  Comments comments{};
  std::map<std::string, Module*> modules{};  ///< By folder. Null if it has errors.
  std::set<std::string> open{};              ///< The folders that are being bound.
};

/// A top-level attribute or block.
struct Declaration {
  std::string name{};  ///< Empty if nothing can refer to it.
  const hcl::Attribute* local = nullptr;
  const hcl::Block* block = nullptr;
  hcl::Range range{};
  std::vector<std::size_t> uses{};
  std::set<const hcl::Attribute*> late_inputs{};  ///< A component's inputs that come from a later component.
  bool must_be_plain = false;                     ///< A `range` depends on it.

  [[nodiscard]] bool is(std::string_view type) const noexcept { return block != nullptr && block->type == type; }
};

/// Fills in what each declaration uses, and gives an order in which those come first. It reports each cycle.
[[nodiscard]] std::vector<std::size_t> arrange(std::vector<Declaration>& declarations, hcl::Diagnostics& diagnostics);
/// Whether the option's value names properties, and no variables.
[[nodiscard]] bool takes_paths(std::string_view option);
/// The attributes of its `options` blocks.
[[nodiscard]] std::vector<const hcl::Attribute*> options_of(const hcl::Block& block);

/// Binds the files of one folder.
class Binder {
 public:
  Binder(Workspace& workspace, Module& module, std::string folder);

  // module.cpp
  /// `origin` is where the folder is named. Gives whether all was bound.
  bool bind_folder(const hcl::Range& origin);

 private:
  enum class Subject : std::uint8_t { resource, read, component, invoke };
  struct LateInput {
    const Variable* promise;
    const hcl::Expression* value;
  };
  /// Names that hide others for as long as it lives.
  class Scope {
   public:
    explicit Scope(Binder& binder) noexcept : binder_(binder), size_(binder.inner_names_.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { binder_.inner_names_.resize(size_); }
    void define(std::string name, const Expr* value) { binder_.inner_names_.emplace_back(std::move(name), value); }

   private:
    Binder& binder_;
    std::size_t size_;
  };

  void collect(const hcl::Body& body, std::vector<Declaration>& declarations);
  Module& component_module(const hcl::Label& source);
  /// Gives whether `work` ended without a fault.
  bool attempt(const std::function<void()>& work);

  // declarations.cpp
  void bind_declaration(const Declaration& declaration);
  void bind_config(const Declaration& declaration, Statement& statement);
  void bind_parameter(const Declaration& declaration, Statement& statement, const Type* type);
  void bind_output(const hcl::Block& block, Statement& statement);
  void bind_hook(const hcl::Block& block, Statement& statement);
  const Type* bind_type(const hcl::Label& label);
  const Type* bind_type(const hcl::Expression& expression, const hcl::Range& label);
  /// In a component, with the component's own name in front.
  const Expr* qualified(const std::string& name, const Expr* suffix = nullptr);

  // resources.cpp
  const Expr* bind_instances(const Declaration& declaration);
  const Expr* bind_instance(const Declaration& declaration, const Expr* suffix);
  void bind_resource(const hcl::Block& block, Expr& made, Waits& waits);
  void bind_component(const Declaration& declaration, Expr& made, Waits& waits);
  const Type* resource_type(const std::string& token, const hcl::Range& range);
  Items bind_inputs(const hcl::Body& body, const std::set<std::string_view>& skipped);

  // options.cpp
  const Expr* bind_options(const Items& given, Subject subject, Waits& waits);
  const Expr* bind_option(std::string_view name, const Expr* value, Waits& waits);
  const Expr* bind_struct(const Expr* value,
                          std::initializer_list<std::pair<std::string_view, std::string_view>> members,
                          const std::function<const Expr*(std::string_view, const Expr*)>& change);
  const Expr* bind_paths(const hcl::Expression& expression);
  const Expr* bind_dependencies(const Expr* value);
  const Expr* bind_alias(const Expr* value, Waits& waits);
  const Expr* braces(Exprs elements);

  // expressions.cpp
  const Expr* bind(const hcl::Expression& expression);
  const Expr* bind_node(const hcl::Expression& expression);
  const Expr* bind_name(const hcl::Traversal& traversal);
  const Expr* bind_steps(const Expr* source, const std::vector<hcl::Step>& steps);
  const Expr* bind_unary(const hcl::Unary& unary);
  const Expr* bind_binary(const hcl::Binary& binary);
  const Expr* bind_equality(const Expr* left, const Expr* right, bool is_equal);
  const Expr* bind_object(const hcl::Object& object);
  const Expr* bind_for(const hcl::For& loop);
  const Expr* bind_splat(const hcl::Splat& splat);
  const Expr* numeric(const Expr* expression);

  // functions.cpp
  const Expr* bind_call(const hcl::Call& call);
  const Expr* bind_collection_call(const std::string& name, const Exprs& arguments);
  const Expr* bind_extreme(const std::string& name, Exprs arguments, bool expands_last);
  const Expr* bind_try(const hcl::Call& call);
  const Expr* bind_recover(const hcl::Call& call);

  // invokes.cpp
  const Expr* bind_invoke(const hcl::Call& call, const Exprs& arguments);
  const Expr* bind_method(const Exprs& arguments);
  const Expr* bind_exists(const Exprs& arguments);
  const Expr* bind_arguments(const Expr* given, const schema::Properties& properties, Waits& waits);
  const Type* result_of(const schema::Function& function);

  Workspace& workspace_;
  Module& module_;
  std::string folder_;
  Builder build_;
  Types& types_;
  std::map<std::string, const Variable*, std::less<>> names_;  // Null until it is bound, and if that failed.
  std::vector<std::pair<std::string, const Expr*>> inner_names_;
  std::set<std::string> output_names_;
  std::vector<LateInput> late_inputs_;
};

/// The `__logicalName` of a block, or else `name`.
[[nodiscard]] std::string logical_name(const hcl::Block& block, const std::string& name);

}  // namespace costack::pcl
