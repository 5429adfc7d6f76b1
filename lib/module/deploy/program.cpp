#include "module/deploy/program.hpp"

#include "hcl/value/property.hpp"
#include "module/deploy/call.hpp"

namespace costack::module {
namespace {

Output<void> deploy_root(std::shared_ptr<Call> call, std::shared_ptr<const Rules> rules) {
  const Evaluation evaluation = co_await Call::start(call, rules, {});
  co_await evaluation.done();
  Map types;
  for (const OutputBlock& block : rules->configuration()->root.module->outputs) {
    const hcl::Value value = co_await evaluation.output(block.name);
    if (value.is_null()) {
      continue;
    }
    // The names of an object's attributes are as secret as it is.
    const Value type = hcl::type_to_json(value.type());
    Map facts{{"type", value.contains_concealed() ? Value::secret(type) : type}};
    if (!block.deprecated.empty()) {
      facts.set("deprecated", block.deprecated);
    }
    types.set(block.name, std::move(facts));
    const detail::FreshScope internal(detail::Node::internal);
    // As in OpenTofu's state, a sensitive output is so as a whole.
    const hcl::Value shown = block.sensitive ? value.deeply_unmarked().marked({.sensitive = true}) : value;
    call->session->context().output(block.name, hcl::to_property(shown), {});
  }
  if (!types.empty()) {
    call->declare(std::string(output_types_type), "outputs", std::move(types), {}, {});
  }
}

}  // namespace

Program root_program(std::shared_ptr<const Configuration> configuration) {
  return [configuration = std::move(configuration)](Context& context) {
    detail::Session& session = context.session();
    const detail::FreshScope internal(detail::Node::internal);
    const auto call = std::make_shared<Call>(session, *session.root(), std::source_location());
    const auto rules = std::make_shared<const Rules>(configuration, context.stack(), false);
    session.duties.push_back({"the root module", deploy_root(call, rules)});
  };
}

}  // namespace costack::module
