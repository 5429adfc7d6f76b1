// Calls into providers.

#include <algorithm>

#include <fmt/core.h>

#include "pcl/binder.hpp"

namespace costack::pcl {
namespace {

std::string text_of(const Expr* argument) {
  if (argument->op != Op::literal || !argument->is(Kind::string)) {
    fail(argument->range, "this must be a string, with nothing to interpolate");
  }
  return std::string(argument->constant.as_string());
}

// Empty for null.
Items items_in(Builder& build, const Expr* object) {
  Items items;
  if (object == nullptr || object->is(Kind::null)) {
    return items;
  }
  if (object->op == Op::object) {
    return {object->keys, object->written, object->comments};
  }
  if (!object->is(Kind::record) || !is_path(object)) {
    mismatch(object, "an object, written out or in a variable");
  }
  for (const std::string& key : object->type->keys) {
    items.add(key, build.field(object, key));
  }
  return items;
}

const Expr* optional_at(const Exprs& arguments, std::size_t index) {
  return index < arguments.size() ? arguments[index] : nullptr;
}

}  // namespace

const Type* Binder::result_of(const schema::Function& function) {
  if (function.kind == schema::Function::Kind::pure || function.return_type != nullptr) {
    return types_.output(
        types_.from_schema(function.return_type != nullptr ? *function.return_type : *function.outputs.front().type));
  }
  return types_.output(function.outputs.empty() ? types_.of(Kind::any)
                                                : types_.intern({.kind = Kind::object, .function = &function}));
}

const Expr* Binder::bind_arguments(const Expr* given, const schema::Properties& properties, Waits& waits) {
  given = given != nullptr ? build_.await(given, waits) : nullptr;
  return build_.arguments(items_in(build_, given), properties, types_.of(Kind::initialiser), waits);
}

const Expr* Binder::bind_invoke(const hcl::Call& call, const Exprs& arguments) {
  const hcl::Range& where = arguments.front()->range;
  const schema::Function& function = workspace_.packages.function(full_token(text_of(arguments.front()), where), where);
  const std::size_t inputs = std::max<std::size_t>(function.positional.size(), 1);
  if (arguments.size() > inputs + 2) {
    fail(call.name_range, fmt::format("this invoke takes at most {} arguments", inputs + 2));
  }
  Waits waits;
  const Expr* given = optional_at(arguments, 1);
  if (!function.positional.empty()) {
    Items named;
    for (std::size_t index = 0; index < inputs && index + 1 < arguments.size(); ++index) {
      named.add(function.positional[index], arguments[index + 1]);
    }
    given = build_.object(std::move(named));
  }
  const Expr* bound = bind_arguments(given, function.inputs, waits);
  const Expr* options = bind_options(items_in(build_, optional_at(arguments, inputs + 1)), Subject::invoke, waits);
  return build_.finish(waits, build_.make({.op = Op::invoke,
                                           .type = result_of(function),
                                           .operands = {bound, options},
                                           .function = &function,
                                           .is_part = true}));
}

const Expr* Binder::bind_method(const Exprs& arguments) {
  Waits waits;
  const Expr* receiver = build_.unwrap(build_.await(arguments.front(), waits));
  if (receiver->type->resource == nullptr) {
    mismatch(receiver, "a resource with methods");
  }
  const std::string name = text_of(arguments[1]);
  const std::vector<schema::Method>& methods = receiver->type->resource->methods;
  const auto method = std::ranges::find(methods, name, &schema::Method::name);
  if (method == methods.end()) {
    fail(arguments[1]->range, fmt::format("{} has no method {}", describe(*receiver->type), hcl::quote(name)));
  }
  const Expr* bound = bind_arguments(optional_at(arguments, 2), method->function->inputs, waits);
  return build_.finish(waits, build_.make({.op = Op::call,
                                           .type = result_of(*method->function),
                                           .operands = {receiver, bound},
                                           .name = name,
                                           .function = method->function,
                                           .is_part = true}));
}

const Expr* Binder::bind_exists(const Exprs& arguments) {
  const Type* type = resource_type(text_of(arguments.front()), arguments.front()->range);
  if (type->resource == nullptr || type->resource->is_provider || type->resource->is_component) {
    fail(arguments.front()->range, "only a provider's custom resource can be looked for");
  }
  Waits waits;
  const Expr* id = build_.convert_lifted(arguments[1], types_.of(Kind::string));
  const Expr* state = bind_arguments(optional_at(arguments, 2), type->resource->state_inputs, waits);
  const Expr* options = bind_options({}, Subject::invoke, waits);
  return build_.finish(waits, build_.make({.op = Op::exists,
                                           .type = types_.output(types_.of(Kind::boolean)),
                                           .operands = {id, state, options},
                                           .subject = type}));
}

}  // namespace costack::pcl
