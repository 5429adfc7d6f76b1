#include "module/instance/run.hpp"

#include <set>

#include <fmt/core.h>

#include <costack/async/detail/scope.hpp>

#include "module/instance/instance.hpp"

namespace costack::module::graph {
namespace {

std::vector<const ModuleTree*> all_trees(const ModuleTree& root) {
  std::vector<const ModuleTree*> trees{&root};
  for (std::size_t at = 0; at < trees.size(); ++at) {
    for (const std::unique_ptr<const ModuleTree>& child : trees[at]->children) {
      trees.push_back(child.get());
    }
  }
  return trees;
}

EvaluationOptions completed(EvaluationOptions options, const Configuration& configuration) {
  if (options.working_folder.empty()) {
    options.working_folder = configuration.working_folder.string();
  }
  return options;
}

/// For an error that the host has had, so that the runtime does not report it again.
Output<void> fail_as_handled(const Error& error) {
  Output<void> failure = failed<void>(error);
  static_cast<void>(failure.recover([](const Error& /*reported*/) {}));
  return failure;
}

}  // namespace

class Run::Completion final : public Node {
 public:
  [[nodiscard]] std::string_view noun() const override { return "whole of"; }
  [[nodiscard]] std::string address() const override { return "the root module"; }
  [[nodiscard]] hcl::Range range() const override { return {}; }

 private:
  void attempt(Progress& progress) override {
    Run& run = progress.run();
    run.root_->start_all();
    run.root_->need_all(progress);
    for (ImportNode& node : run.imports.nodes()) {
      progress.need(node);
    }
    if (!progress.stopped() && !run.has_deferred_) {
      progress.report(run.imports.unapplied());
    }
  }
};

struct Run::ImpliedProvider {
  ImpliedProvider(Run& run, const ProviderBinding& binding)
      : plan(plan_provider(binding.source, nullptr, run.schemas, run.reporter)), node(*run.root_, binding, plan) {}

  ProviderPlan plan;
  ProviderNode node;
};

Run::Run(Runtime& where, std::shared_ptr<const Configuration> what, std::shared_ptr<Host> world, EvaluationOptions how)
    : runtime(where),
      configuration(std::move(what)),
      host(std::move(world)),
      options(completed(std::move(how), *configuration)),
      reporter(is(Purpose::infer) ? nullptr : host.get()),
      functions(schemas, {.base_folder = configuration->working_folder.string(),
                          .applying = [this] { return is(Purpose::deploy) && !host->is_preview(); },
                          .plan_time = options.plan_time}),
      completion_(std::make_unique<Completion>()) {}

Run::~Run() = default;

Output<void> Run::load_schema(std::shared_ptr<Run> run, ProviderSource source, hcl::Range place) {
  if (run->schemas.find(source) != nullptr) {
    co_return;
  }
  Answer<ProviderSchemaPtr> answer;
  co_await receive<ProviderSchemaPtr>(run, [&] { return run->host->schema(source); }, answer);
  Schemas::Entry entry{.schema = answer.value.value_or(nullptr)};
  if (!entry.schema && place) {
    entry.failure = run->reporter.add(hcl::error(place, fmt::format("cannot use the provider {}", to_string(source)),
                                                 answer.error ? answer.error->what() : "It has no schema."));
  }
  run->schemas.add(source, std::move(entry));
}

void Run::plan(const std::vector<const ModuleTree*>& trees) {
  for (const ModuleTree* tree : trees) {
    const Module& source = *tree->module;
    if (!plans_.contains(&source)) {
      plans_.emplace(&source, plan_module(source, schemas, reporter));
    }
    check_deprecations(*tree, plan_of(source).links, reporter);
  }

  const Module& top = *configuration->root.module;
  for (const auto& [name, input] : options.inputs) {
    if (top.find_variable(name) == nullptr) {
      std::vector<std::string_view> names;
      names.reserve(top.variables.size());
      for (const Variable& variable : top.variables) {
        names.push_back(variable.name);
      }
      reporter.add(
          hcl::error({}, fmt::format("the module has no variable {}", hcl::quote(name)), hcl::suggest(name, names)));
    }
  }
  static_error_ = is(Purpose::deploy) ? reporter.first_error() : nullptr;
}

Output<void> Run::prepare(std::shared_ptr<Run> run) {
  const std::vector<const ModuleTree*> trees = all_trees(run->configuration->root);
  std::map<ProviderSource, hcl::Range> providers;
  std::set<const Module*> seen;
  for (const ModuleTree* tree : trees) {
    if (seen.insert(tree->module.get()).second) {
      find_providers(*tree->module, providers);
    }
  }
  std::vector<Output<void>> loading;
  loading.reserve(providers.size());
  for (const auto& [source, place] : providers) {
    loading.push_back(load_schema(run, source, place));
  }
  for (const Output<void>& loaded : loading) {
    co_await loaded;
  }
  run->plan(trees);

  Dependencies after;
  if (run->options.after) {
    const Resolution<void> end = co_await run->options.after->resolution();
    shed_marks();
    if (end.failed()) {
      co_await failed<void>(end.error());
    }
    after = end.dependencies();
  }
  run->root_ = std::make_unique<ModuleInstance>(*run, run->configuration->root, nullptr);
  run->root_->after = run->root_->read_after = after;
  if (!run->is(Purpose::infer)) {
    run->imports.read(*run->root_);
  }
  run->completion_->start(*run);
}

Output<void> Run::conclude(std::shared_ptr<Run> run) {
  run->track(run->prepared);
  while (!run->work_.empty()) {
    const Output<void> work = std::move(run->work_.front());
    run->work_.pop_front();
    if (const Resolution<void> end = co_await work.resolution(); end.failed()) {
      run->reporter.add_broken_wait(end.error(), {});
    }
  }
  run->concluded_ = true;
  if (const Error* error = run->reporter.first_error()) {
    co_await fail_as_handled(*error);
  }
}

ProviderNode& Run::implied_provider(const ProviderBinding& binding) {
  std::unique_ptr<ImpliedProvider>& implied = implied_[{binding.source, binding.alias}];
  if (!implied) {
    implied = std::make_unique<ImpliedProvider>(*this, binding);
  }
  return implied->node;
}

void Run::track(const Output<void>& work) {
  if (!concluded_) {
    work_.push_back(work);
  }
}

void Run::defer(const Deferral& deferral) {
  has_deferred_ = true;
  host->defer(deferral);
}

void Run::guard(Progress& progress) const noexcept {
  if (static_error_ != nullptr) {
    progress.fail(*static_error_);
  }
}

Output<hcl::Value> value_of(std::shared_ptr<Run> run, std::reference_wrapper<Node> wanted) {
  Node& node = wanted;
  node.start(*run);
  const Error* failure = nullptr;
  if (!node.is_done()) {
    const Output<void> ended = node.ended(*run);
    if (const Resolution<void> end = co_await ended.resolution(); end.failed()) {
      failure = &run->reporter.add_broken_wait(end.error(), node.range());
    }
  }
  if (failure = failure != nullptr ? failure : node.failure; failure != nullptr) {
    co_await fail_as_handled(*failure);
  }
  costack::detail::mark_current({.dependencies = node.after});
  co_return node.value;
}

}  // namespace costack::module::graph
