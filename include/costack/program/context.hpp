#pragma once

#include <functional>
#include <memory>
#include <source_location>
#include <string>
#include <type_traits>
#include <utility>

#include <costack/async/promise.hpp>
#include <costack/program/config.hpp>
#include <costack/program/deployment.hpp>
#include <costack/program/log.hpp>
#include <costack/program/options.hpp>

namespace costack {

class TypeRegistry;

/// One run of a program. It lives until all of the program's work has ended, and is for use inside its runtime.
class Context {
 public:
  explicit Context(detail::Session& session) noexcept : session_(&session) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  [[nodiscard]] const std::string& organization() const noexcept { return deployment().organization; }
  [[nodiscard]] const std::string& project() const noexcept { return deployment().project; }
  [[nodiscard]] const std::string& stack() const noexcept { return deployment().stack; }
  [[nodiscard]] const std::string& root_directory() const noexcept { return deployment().root_directory; }
  [[nodiscard]] bool is_preview() const noexcept;

  /// The project's configuration, or that of another namespace.
  [[nodiscard]] Config config() const { return config(project()); }
  [[nodiscard]] Config config(std::string name_space) const { return {deployment(), std::move(name_space)}; }

  [[nodiscard]] Log log() const noexcept { return Log(*session_); }
  [[nodiscard]] Runtime& runtime() const noexcept;
  [[nodiscard]] TypeRegistry& types() const noexcept;

  /// Sets a stack output, once for each name. Outputs and resources may stand anywhere in `value`.
  /// The rule on which code may register a resource holds for this too.
  void output(std::string name, Value value, std::source_location where = std::source_location::current());

  /// Calls a provider's function. The result is unknown, and nothing is called, while an argument is unknown or depends
  /// on a resource that is not yet created.
  template <class T = Value>
  Returned<T> invoke(std::string token, Properties arguments = {}, const InvokeOptions& options = {},
                     std::source_location where = std::source_location::current()) {
    return {start_invoke(std::move(token), std::move(arguments).take(), options, where), where};
  }

  /// Whether a provider has an object of this type and id, which `state` helps it find. Nothing is registered.
  /// The answer is unknown whenever the result of a function would be.
  [[nodiscard]] Output<bool> exists(std::string type, const Input<std::string>& id, Properties state = {},
                                    const InvokeOptions& options = {},
                                    std::source_location where = std::source_location::current());

  /// `value` as a `T`, once all the outputs in it have ended, with the marks of them all.
  template <class T = Value>
  [[nodiscard]] Output<T> resolve(Value value, std::source_location where = std::source_location::current()) const {
    return detail::resolve<T>(session_, std::move(value), {}, where);
  }

  /// Changes each resource that is made from now on, after its own transforms and those of its ancestors.
  void transform_resources(ResourceTransform transform, std::source_location where = std::source_location::current());
  /// Changes each function that is invoked from now on.
  void transform_invokes(InvokeTransform transform, std::source_location where = std::source_location::current());

  /// Fails the run, before any more is registered, unless the Pulumi CLI's version lies in `range`, such as
  /// `>=3.200.0 <4.0.0`. Other engines pass.
  void require_pulumi_version(const Input<std::string>& range,
                              std::source_location where = std::source_location::current());

  /// Makes a `T` that lives until the run has ended, as a component with member coroutines must. Its constructor
  /// must not throw once it has started one, which would go on with destroyed members.
  template <class T, class... Arguments>
  T& keep(Arguments&&... arguments) {
    // Kept before it is built, since a coroutine that its constructor starts may outlive a throw.
    const auto slot = std::make_shared<std::optional<T>>();
    keep_alive(slot);
    return slot->emplace(std::forward<Arguments>(arguments)...);
  }

  /// For the library.
  [[nodiscard]] detail::Session& session() const noexcept { return *session_; }

 private:
  [[nodiscard]] const Deployment& deployment() const noexcept;
  [[nodiscard]] detail::ResultPart start_invoke(std::string token, Map arguments, const InvokeOptions& options,
                                                std::source_location where);
  void keep_alive(std::shared_ptr<void> object);

  detail::Session* session_;
};

/// What declares a stack's resources: a function of `Context&` that returns `Output<void>` or nothing.
class Program {
 public:
  template <class Function>
    requires(!std::is_same_v<Function, Program> && std::is_invocable_v<Function&, Context&>)
  Program(Function function) {
    if constexpr (std::is_void_v<std::invoke_result_t<Function&, Context&>>) {
      function_ = [plain = std::move(function)](Context& context) mutable {
        plain(context);
        return ready();
      };
    } else {
      function_ = std::move(function);
    }
  }

  Output<void> operator()(Context& context) const { return function_(context); }

 private:
  std::function<Output<void>(Context&)> function_;
};

}  // namespace costack
