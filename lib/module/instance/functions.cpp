#include "module/instance/functions.hpp"

#include <algorithm>

#include "module/instance/instance.hpp"
#include "module/instance/run.hpp"
#include "module/instance/scope.hpp"

namespace costack::module::graph {
namespace {

constexpr std::string_view provider_prefix = "provider::";

hcl::Parameter to_parameter(const tofu::Member& member) {
  return {.name = member.name,
          .type = to_type(member.type),
          .accepts = {.null = !member.required, .dynamic = true, .marked = true}};
}

}  // namespace

/// One call of a provider's function. An error of the function is its answer, and no failure of the node.
class Functions::CallNode final : public Node {
 public:
  CallNode(ModuleInstance& instance, const ProviderChoice& provider, FunctionRequest request)
      : instance_(&instance), provider_(provider), request_(std::move(request)) {}

  [[nodiscard]] std::string_view noun() const override { return "function"; }
  [[nodiscard]] std::string address() const override { return request_.definition->name; }
  [[nodiscard]] hcl::Range range() const override { return {}; }

  [[nodiscard]] const FunctionRequest& request() const noexcept { return request_; }
  [[nodiscard]] const Answer<hcl::Value>& answer() const noexcept { return answer_; }

 private:
  void attempt(Progress& progress) override {
    progress.need(*provider_.provider);
    Scope scope(*instance_, progress);
    if (const auto id = progress.stopped() ? std::nullopt : provider_.pick(scope, {}, provider_.provider->range())) {
      request_.provider = *id;
      progress.need(answer_, [&] { return progress.run().host->call(request_); });
    }
  }

  ModuleInstance* instance_;
  ProviderChoice provider_;
  FunctionRequest request_;
  Answer<hcl::Value> answer_;
};

std::optional<FunctionUse> parse_provider_function(std::string_view name) {
  const std::size_t last = name.rfind("::");
  if (!name.starts_with(provider_prefix) || last < provider_prefix.size()) {
    return std::nullopt;
  }
  const std::string_view provider = name.substr(provider_prefix.size(), last - provider_prefix.size());
  const std::size_t split = provider.find("::");
  return FunctionUse{.provider = {std::string(provider.substr(0, split)),
                                  std::string(split == std::string_view::npos ? "" : provider.substr(split + 2))},
                     .function = std::string(name.substr(last + 2))};
}

Functions::Functions(const Schemas& schemas, hcl::LibrarySettings settings)
    : schemas_(&schemas), library_(std::move(settings)) {}

Functions::~Functions() = default;

const hcl::Function* Functions::find(const Module& from, std::string_view name) {
  const hcl::Function* built_in = library_.find(name);
  if (built_in == nullptr) {
    return find_provided(from, name);
  }
  return !provided_.empty() && is_impure(name) ? &replaying(*built_in) : built_in;
}

const hcl::Function* Functions::find_provided(const Module& from, std::string_view name) {
  std::pair key(&from, std::string(name));
  if (const auto known = provided_.find(key); known != provided_.end()) {
    return &known->second;
  }
  const std::optional<FunctionUse> use = parse_provider_function(name);
  if (!use) {
    return nullptr;
  }
  const ProviderSource source = from.provider_source(use->provider.name);
  if (source.is_builtin()) {
    return library_.find_in_terraform_provider(use->function);
  }
  const Schemas::Entry* entry = schemas_->find(source);
  const tofu::Definition* definition =
      entry != nullptr && entry->schema ? entry->schema->find(tofu::Category::function, use->function) : nullptr;
  if (definition == nullptr) {
    return nullptr;
  }

  hcl::Function function{.returns = to_type(definition->result)};
  for (const tofu::Member& member : definition->type.members) {
    if (definition->variadic && &member == &definition->type.members.back()) {
      function.variadic = to_parameter(member.type.members.front());
    } else {
      function.parameters.push_back(to_parameter(member));
    }
  }
  function.run = [this, provider = use->provider, source, definition](const hcl::Invocation& invocation) {
    return call(provider, {.source = source, .definition = definition, .result_type = invocation.result_type},
                invocation.arguments);
  };
  return &provided_.emplace(std::move(key), std::move(function)).first->second;
}

// Without this, a provider's function of `uuid()` would have new arguments in each attempt, and never an answer.
const hcl::Function& Functions::replaying(const hcl::Function& impure) {
  const auto [entry, is_new] = replaying_.try_emplace(&impure, impure);
  if (is_new) {
    entry->second.run = [this, &impure](const hcl::Invocation& invocation) -> hcl::Attempt<hcl::Value> {
      std::vector<Progress::Drawn>& drawn = caller->progress().drawn;
      for (Progress::Drawn& earlier : drawn) {
        if (!earlier.used && earlier.function == &impure &&
            std::ranges::equal(earlier.arguments, invocation.arguments)) {
          earlier.used = true;
          return earlier.result;
        }
      }
      BOOST_OUTCOME_TRY(hcl::Value result, impure.run(invocation));
      drawn.push_back({&impure, {invocation.arguments.begin(), invocation.arguments.end()}, result});
      return result;
    };
  }
  return entry->second;
}

hcl::Attempt<hcl::Value> Functions::call(const ProviderName& provider, FunctionRequest request,
                                         hcl::Arguments arguments) {
  hcl::Marks marks;
  std::string printed;
  for (const hcl::Value& argument : arguments) {
    marks |= argument.deep_marks();
    printed += request.arguments.emplace_back(argument.deeply_unmarked()).to_string();
  }
  request.concealed = marks.concealed();
  const hcl::Value unknown = hcl::Value::unknown(request.result_type).marked(marks);
  if (caller->mode() == hcl::Mode::infer || !std::ranges::all_of(arguments, &hcl::Value::is_wholly_known)) {
    return unknown;
  }

  const ProviderChoice choice = choose_provider(caller->instance(), provider);
  std::vector<std::unique_ptr<CallNode>>& alike = calls_[{choice, request.definition, std::move(printed)}];
  const auto found = std::ranges::find_if(alike, [&request](const std::unique_ptr<CallNode>& node) {
    return node->request().concealed == request.concealed && node->request().arguments == request.arguments;
  });
  CallNode& node =
      found != alike.end()
          ? **found
          : *alike.emplace_back(std::make_unique<CallNode>(caller->instance(), choice, std::move(request)));
  if (!node.is_done() || node.failure != nullptr) {
    caller->await_call(node);
    return unknown;
  }
  const Answer<hcl::Value>& answer = node.answer();
  if (answer.error) {
    return hcl::Problem{.message = "the provider refused the call", .detail = answer.error->what()};
  }
  return answer.value ? answer.value->marked(marks | hcl::Marks{.sensitive = answer.marks.secret && !marks.concealed()})
                      : unknown;
}

}  // namespace costack::module::graph
