#pragma once

#include <functional>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <costack/async/detail/state.hpp>

// The nodes behind `apply`, `recover` and `spawn`.
namespace costack::detail {

template <class Returned>
struct Flattened {
  using type = Returned;
};
template <class Returned>
  requires is_output<Returned> || is_result<Returned>
struct Flattened<Returned> {
  using type = typename Returned::value_type;
};

/// Calls `function` with `leading` and a value: whole, not at all if void, or spread out if it is a tuple.
template <class T, class Function, class... Leading>
decltype(auto) call_with_value(Function& function, const Stored<T>& value, Leading&... leading) {
  if constexpr (std::is_void_v<T>) {
    return std::invoke(function, leading...);
  } else if constexpr (std::is_invocable_v<Function&, Leading&..., const Stored<T>&>) {
    return std::invoke(function, leading..., value);
  } else if constexpr (is_instance<T, std::tuple>) {
    return std::apply([&](const auto&... parts) -> decltype(auto) { return function(leading..., parts...); }, value);
  } else {
    static_assert(std::is_void_v<T>, "costack: the callback of apply must take the output's value");
  }
}

template <class T, class Function>
inline constexpr bool leads_with_context = std::is_invocable_v<Function&, Context&, const Stored<T>&>;
template <class Function>
inline constexpr bool leads_with_context<void, Function> = std::is_invocable_v<Function&, Context&>;
template <class Function, class... Parts>
inline constexpr bool leads_with_context<std::tuple<Parts...>, Function> =
    std::is_invocable_v<Function&, Context&, const std::tuple<Parts...>&> ||
    std::is_invocable_v<Function&, Context&, const Parts&...>;

template <class T, class Function>
struct Application {
  [[nodiscard]] static bool applies(Node& self, Node& settled) noexcept { return self.accept(settled); }
  decltype(auto) operator()(Node& settled) { return call_with_value<T>(function, State<T>::value_of(settled)); }

  [[no_unique_address]] Function function;
};

template <class T, class Function>
struct ContextApplication {
  [[nodiscard]] static bool applies(Node& self, Node& settled) noexcept { return self.accept(settled); }
  decltype(auto) operator()(Node& settled) {
    if constexpr (leads_with_context<T, Function>) {
      return call_with_value<T>(function, State<T>::value_of(settled), *context);
    } else {
      return call_with_value<T>(function, State<T>::value_of(settled));
    }
  }

  Context* context;
  [[no_unique_address]] Function function;
};

/// True if `settled` failed and the runtime lives; then the failure counts as handled and `self` takes its secrecy.
[[nodiscard]] bool begin_recovery(Node& self, Node& settled) noexcept;

template <class T, class Function>
struct Recovery {
  [[nodiscard]] static bool applies(State<T>& self, Node& settled) noexcept {
    if (begin_recovery(self, settled)) {
      return true;
    }
    self.adopt(settled);
    return false;
  }
  decltype(auto) operator()(Node& settled) { return std::invoke(function, settled.error()); }

  [[no_unique_address]] Function function;
};

template <class Step>
using StepResult = typename Flattened<std::remove_cvref_t<std::invoke_result_t<Step&, Node&>>>::type;

/// A callable that can be destroyed early, and takes no room if it is empty.
template <class Step>
struct Held {
  [[nodiscard]] Step& get() noexcept { return *step; }  // NOLINT(bugprone-unchecked-optional-access)
  void drop() noexcept { step.reset(); }

  std::optional<Step> step;
};

template <class Step>
  requires std::is_trivially_destructible_v<Step>
struct Held<Step> {
  [[nodiscard]] Step& get() noexcept { return step; }
  void drop() noexcept {}

  [[no_unique_address]] Step step;
};

/// Runs `Step` when its source has ended, and keeps it alive until any output that it returned has ended too.
template <class U, class Step>
class CallbackNode final : public State<U> {
  using Returned = std::invoke_result_t<Step&, Node&>;

 public:
  explicit CallbackNode(Step&& step) : step_{std::move(step)} {}

  void wake(Node& settled) noexcept override {
    if (is_output<Returned> && this->has(Node::following)) {
      this->adopt(settled);
    } else if (Step::applies(*this, settled)) {
      run(settled);
      if (is_output<Returned> && this->follow()) {
        return;
      }
    }
    step_.drop();
    this->settle();
  }

 private:
  void run(Node& settled) noexcept {
    this->enter();
    try {
      if constexpr (std::is_void_v<Returned>) {
        step_.get()(settled);
        this->take(std::monostate{});
      } else {
        this->take(step_.get()(settled));
      }
    } catch (...) {
      this->fail_with_current_exception();
    }
    this->leave();
  }

  [[no_unique_address]] Held<Step> step_;
};

template <class U, class Step>
[[nodiscard]] Output<U> start_callback(Core* core, Node& source, Step step, unsigned flags,
                                       std::source_location where) {
  Node& node = make_node<CallbackNode<U, Step>>(core, where, std::move(step));
  node.start(source, flags);
  return Access::output<U>(NodeRef::adopt(node));
}

}  // namespace costack::detail
