#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <costack/async/error.hpp>
#include <costack/value/property_path.hpp>
#include <costack/value/urn.hpp>
#include <costack/value/value.hpp>

namespace costack {

enum class Action : std::uint8_t {
  create,
  update,
  replace,          ///< Makes the new object. The old one goes in a `remove_replaced`, before or after.
  remove_replaced,  ///< Deletes the old half of a replacement, perhaps one left by an earlier run.
  remove,
  forget,  ///< Drops the record and leaves the object: it is retained, only read, or deleted with another.
  read,    ///< Looks at an object that the stack does not manage.
  import,
};

/// `create`, `update`, `replace`, `delete-replaced`, `delete`, `forget`, `read` or `import`.
[[nodiscard]] std::string_view to_string(Action action) noexcept;

/// One place where a resource changes. A secret here is `Value::secret(nullptr)`, unless the run shows secrets.
struct Difference {
  PropertyPath path{};
  std::optional<Value> before{};  ///< Empty if it is added.
  std::optional<Value> after{};   ///< Empty if it is removed. May be, or hold, an unknown.
  bool forces_replacement = false;

  friend bool operator==(const Difference&, const Difference&) = default;
};

/// What is done to one resource. The stack's root, and its default providers, have no steps.
struct Step {
  Action action = Action::create;
  Urn urn{};
  Urn parent{};
  bool custom = true;  ///< False for a component, which is only a record.
  std::string id{};    ///< Empty if there is none, or none yet.
  /// For a new resource, each of its inputs. For a deleted one, none.
  std::vector<Difference> differences{};
  std::string reason{};       ///< A cause that the differences do not show, such as "its provider is replaced".
  bool delete_first = false;  ///< Of a replacement.
  bool undecided = false;     ///< A deletion in an incomplete preview: the program may yet register the resource.
  Value planned{};  ///< In a preview of a module's resource: the outputs to expect, with unknowns. Masked likewise.

  friend bool operator==(const Step&, const Step&) = default;
};

/// An operation that a provider was asked for, and whose outcome was never recorded.
struct Interrupted {
  Urn urn{};
  std::string operation{};  ///< `creating`, `updating`, `deleting`, `reading` or `importing`.

  friend bool operator==(const Interrupted&, const Interrupted&) = default;
};

struct Changes {
  std::vector<Step> steps{};  ///< In the order in which they ended. Failed ones are left out.
  /// What had changed outside the stack: `update` for an object that differs from its record, `remove` for one that
  /// is gone.
  std::vector<Step> drift{};
  std::size_t unchanged = 0;  ///< Resources that needed no step.
  Map prior_outputs{};
  Map outputs{};                           ///< The stack's. Secrets are marked, and print masked.
  std::vector<Interrupted> interrupted{};  ///< What remains to be settled.

  [[nodiscard]] std::size_t count(Action action) const noexcept;
  /// Whether any step but a `read` is taken, or any of the stack's outputs changes.
  [[nodiscard]] bool any() const;
};

/// What an update, or a destroy, would do.
struct Plan : Changes {
  std::string project{};
  std::string stack{};
  /// False if code that registers resources stopped on a value that a preview cannot have.
  bool complete = true;
};

/// What a run did.
struct Summary : Changes {
  std::vector<Error> errors{};  ///< Empty if it succeeded.
};

}  // namespace costack
