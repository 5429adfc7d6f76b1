#pragma once

#include <string_view>

#include <costack/async/output.hpp>
#include <costack/provider/messages.hpp>

namespace costack {

/// All that an engine knows of a cloud, and the base of a provider written in C++, whose members may be coroutines.
/// Only `create` and `remove` must be written.
///
/// Call each member inside a runtime, in a scope that has read no secret, and keep the provider alive until its output
/// has ended. The output belongs to that runtime and is never unknown. Calls overlap. The order is `check_config`,
/// `configure` once, any calls on objects, `close`.
///
/// A failed output means that nothing changed, unless its code is `unavailable`: then the provider was lost, and nobody
/// knows. No error, failure or warning may hold a secret.
class Provider : public OutlivesItsCoroutines {
 public:
  Provider() = default;
  Provider(const Provider&) = delete;
  Provider& operator=(const Provider&) = delete;
  virtual ~Provider() = default;

  /// By default, accepts any configuration.
  virtual Output<CheckReply> check_config(CheckRequest request);
  /// Compares two configurations, given as `prior_inputs` and `inputs`. A replacement replaces all of the provider's
  /// objects. By default, no change forces one.
  virtual Output<DiffReply> diff_config(DiffRequest request);
  /// By default, does nothing.
  virtual Output<Warnings> configure(ConfigureRequest request);

  /// Validates inputs, and may fill in defaults. By default, accepts them as they are.
  virtual Output<CheckReply> check(CheckRequest request);
  /// Plans, and changes nothing. By default, compares the inputs with the prior ones, property by property; a change
  /// forces a replacement unless `can_update` allows it.
  virtual Output<DiffReply> diff(DiffRequest request);
  virtual Output<ChangeReply> create(CreateRequest request) = 0;
  /// By default, fails as `unsupported`.
  virtual Output<ChangeReply> update(UpdateRequest request);
  virtual Output<ChangeReply> remove(RemoveRequest request) = 0;
  /// Looks at an object as it is now. By default, gives the prior state.
  virtual Output<ObjectReply> read(RefreshRequest request);
  /// Finds an object by its id. By default, fails as `unsupported`, as do the next four.
  virtual Output<ObjectReply> import_object(ImportRequest request);

  /// Reads a data source, or calls a function.
  virtual Output<FunctionReply> invoke(FunctionRequest request);

  virtual Output<OpenReply> open_ephemeral(FunctionRequest request);
  /// Call it by `renew_at`. Gives the lease to use from then on.
  virtual Output<Lease> renew_ephemeral(Lease lease);
  virtual Output<void> close_ephemeral(Lease lease);

  /// Asks every call in flight, whoever made it, to give up soon. Each still ends as usual, with what it has made so
  /// far, so wait for them. By default, does nothing.
  virtual Output<void> stop();
  /// Releases all that the provider holds. Calls in flight, and later ones, may fail. By default, does nothing.
  virtual Output<void> close();

 protected:
  /// Whether `update` can change this top-level input in place. Only the default `diff` asks. By default, no.
  [[nodiscard]] virtual bool can_update(std::string_view type, std::string_view property) const;
};

}  // namespace costack
