#pragma once

#include <source_location>
#include <string>
#include <type_traits>
#include <utility>

#include <costack/async/detail/external.hpp>
#include <costack/async/output.hpp>

namespace costack {

class Runtime;

namespace detail {
[[nodiscard]] Core& core_of(const Runtime& runtime) noexcept;
}

/// The writing end of an output. Every member is safe on any thread.
///
/// Copies share one output. The first call that ends it wins, and later ones give false. If the last copy is dropped
/// before that, the output fails with `Errc::broken_promise`. Ended by code that has read a secret, it is secret.
template <class T>
class Promise {
 public:
  explicit Promise(Runtime& runtime, std::source_location where = std::source_location::current())
      : Promise(detail::core_of(runtime), where) {}

  /// `label` says what is awaited, in `Runtime::waits` and in errors. It must hold no secret.
  Promise(Runtime& runtime, std::string label, std::source_location where = std::source_location::current())
      : Promise(runtime, where) {
    producer_->set_label(std::move(label));
  }

  /// A promise of the runtime that this code runs in. Throws outside one.
  explicit Promise(std::source_location where = std::source_location::current())
      : Promise(detail::require_core(), where) {}

  [[nodiscard]] Output<T> output() const { return detail::Access::output<T>(detail::NodeRef(producer_->node())); }

  bool resolve(detail::Stored<T> value, Marks marks = {}) const {  // NOLINT(modernize-use-nodiscard)
    if (!producer_->claim()) {
      return false;
    }
    try {
      static_cast<detail::State<T>&>(producer_->node()).construct(std::move(value));
      producer_->deliver_value(std::move(marks));
    } catch (...) {
      producer_->deliver_error(Error::from_current_exception(), std::move(marks));
    }
    return true;
  }

  bool resolve() const  // NOLINT(modernize-use-nodiscard)
    requires std::is_void_v<T>
  {
    return resolve({});
  }

  /// Ends as `source` does, with its marks. A wait through this link can be part of a cycle, and is reported if so.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  bool resolve_from(const Output<T>& source, std::source_location where = std::source_location::current()) const {
    detail::require_copyable<T>();
    return producer_->bind(detail::Access::node(source), where);
  }

  bool resolve_unknown(Marks marks = {}) const {  // NOLINT(modernize-use-nodiscard)
    return producer_->claim() && (producer_->deliver_unknown(std::move(marks)), true);
  }

  bool reject(const Error& error, Marks marks = {}) const {  // NOLINT(modernize-use-nodiscard)
    return producer_->claim() && (producer_->deliver_error(error, std::move(marks)), true);
  }

 private:
  Promise(detail::Core& core, std::source_location where)
      : producer_(detail::make_node<detail::PromiseNode<T>>(&core, where)) {
    if (const detail::Node* maker = detail::thread_state.current) {
      producer_->node().set(maker->flags & detail::Node::internal);
    }
  }

  detail::Producer producer_;
};

}  // namespace costack
