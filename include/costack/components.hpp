#pragma once

#include <concepts>
#include <functional>
#include <list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <costack/components/shape.hpp>
#include <costack/program/context.hpp>
#include <costack/program/resources.hpp>

// Components written in C++, for programs in any of Pulumi's languages.
namespace costack {
namespace detail {

struct ServedMethod {
  std::string name;
  ObjectShape arguments;
  ObjectShape result;
  std::function<Value(Context&, const RemoteComponent& self, const Map& arguments)> run;
};

struct ServedType {
  std::string token;
  std::string description;
  ObjectShape inputs;
  /// The component lives as long as the context.
  std::function<const ComponentResource&(Context&, std::string name, const Map& inputs, ResourceOptions)> construct;
  ObjectShape outputs{};
  std::vector<std::pair<std::string, std::function<Value(const ComponentResource&)>>> getters{};
  std::vector<ServedMethod> methods{};
};

template <class T>
[[nodiscard]] T read_arguments(Context& context, const Map& arguments) {
  SessionDecoder decoder(context.session(), {});
  return from_value<T>(arguments, decoder).value();
}

/// What a method is given for a parameter of this type.
template <class Parameter>
[[nodiscard]] decltype(auto) supply(Context& context, const RemoteComponent& self, const Map& arguments) {
  if constexpr (is_context<Parameter>) {
    return (context);
  } else if constexpr (std::is_same_v<std::remove_cvref_t<Parameter>, RemoteComponent>) {
    return (self);
  } else {
    return read_arguments<std::remove_cvref_t<Parameter>>(context, arguments);
  }
}

template <class Answer, class... Parameters>
[[nodiscard]] ServedMethod serve_method(TypeTable& table, std::string name, std::function<Answer(Parameters...)> run) {
  using Fields = typename Awaited<Answer>::type;
  static_assert(Record<Fields>, "costack: a method gives a described struct, or an output of one");
  ObjectShape arguments;
  const auto note = [&]<class Parameter>(std::type_identity<Parameter> /*parameter*/) {
    if constexpr (Record<Parameter>) {
      arguments = shape_of<Parameter>(table, true);
    }
  };
  (note(std::type_identity<std::remove_cvref_t<Parameters>>()), ...);
  return {std::move(name), std::move(arguments), shape_of<Fields>(table, false),
          [run = std::move(run)](Context& context, const RemoteComponent& self, const Map& given) {
            return to_value(run(supply<Parameters>(context, self, given)...));
          }};
}

}  // namespace detail

/// The arguments of a component that takes none.
struct NoArguments {};
BOOST_DESCRIBE_STRUCT(NoArguments, (), ())

/// What a package shows of the component `C`. Valid while the package is.
template <class C>
class ServedComponent {
 public:
  ServedComponent(detail::ServedType& type, detail::TypeTable& table) noexcept : type_(&type), table_(&table) {}

  /// Gives callers a member, which the constructor must have set. Unless that registers outputs itself, these are
  /// registered for it.
  template <class T, class Owner>
    requires std::is_base_of_v<Owner, C>
  ServedComponent output(std::string name, T Owner::* member) const {  // NOLINT(modernize-use-nodiscard)
    detail::add_property<T>(type_->outputs, *table_, name, false);
    type_->getters.emplace_back(std::move(name), [member](const ComponentResource& component) {
      return to_value(static_cast<const C&>(component).*member);
    });
    return *this;
  }

  /// `function` takes any of `Context&`, the receiver as a `RemoteComponent`, and a described struct of arguments. It
  /// gives a described struct, or an output of one. The receiver has the outputs that the component registered.
  template <class Function>
  ServedComponent method(std::string name, Function function) const {  // NOLINT(modernize-use-nodiscard)
    type_->methods.push_back(detail::serve_method(*table_, std::move(name), std::function(std::move(function))));
    return *this;
  }

 private:
  detail::ServedType* type_;
  detail::TypeTable* table_;
};

/// A Pulumi package of components. Its schema follows from their C++ types.
class ComponentPackage {
 public:
  /// Throws unless `version` is a semantic one.
  ComponentPackage(std::string name, std::string version);

  /// `C` has a `static constexpr type_token`, such as `PACKAGE:index:Site`, and a constructor from `Context&`, a name,
  /// `Arguments` and `ResourceOptions`, which it passes on to `ComponentResource`. A field of `Arguments` that is no
  /// `Input` must be given a plain value. Throws if the token is not this package's, or is taken.
  template <std::derived_from<ComponentResource> C, Record Arguments = NoArguments>
  ServedComponent<C> add(std::string description = {}) {
    const auto construct = [](Context& context, std::string name, const Map& inputs,
                              ResourceOptions options) -> const ComponentResource& {
      return context.keep<C>(context, std::move(name), detail::read_arguments<Arguments>(context, inputs),
                             std::move(options));
    };
    return {add_type({std::string(C::type_token), std::move(description), detail::shape_of<Arguments>(table_, true),
                      construct}),
            table_};
  }

  [[nodiscard]] const std::string& name() const noexcept { return table_.package(); }
  [[nodiscard]] const std::string& version() const noexcept { return version_; }
  /// As JSON, from which Pulumi generates an SDK for each language.
  [[nodiscard]] std::string schema() const;

  /// For the library. Null if there is none.
  [[nodiscard]] const detail::ServedType* find(std::string_view token) const;

 private:
  [[nodiscard]] detail::ServedType& add_type(detail::ServedType type);

  std::string version_;
  detail::TypeTable table_;
  std::list<detail::ServedType> types_;
};

/// Serves a package as this process's Pulumi plugin, as <costack/serve.hpp> does a provider. Return its result from
/// `main`.
[[nodiscard]] int serve(int argc, char** argv, const ComponentPackage& package);

}  // namespace costack
