#include "module/infer/interface.hpp"

#include <set>

#include "module/deploy/catalog.hpp"
#include "module/instance/evaluation.hpp"
#include "schema/wait_for.hpp"

namespace costack::module {
namespace {

namespace fs = std::filesystem;
using Executor = boost::asio::any_io_executor;
using Asked = std::map<ProviderSource, Output<ProviderSchemaPtr>>;

Output<ProviderSchemaPtr> schema_of(UnknownHost::Schemas schemas, ProviderSource source) {
  co_return co_await schemas(source);
}

Output<Interface> gather(Evaluation evaluation, std::shared_ptr<const Asked> asked, Interface interface) {
  static_cast<void>(co_await evaluation.done().resolution());
  const Module& root = *interface.configuration->root.module;
  for (const Variable& variable : root.variables) {
    interface.variables.emplace(variable.name, variable.type.type);
  }
  for (const OutputBlock& output : root.outputs) {
    const Resolution<hcl::Value> end = co_await evaluation.output(output.name).resolution();
    interface.outputs.emplace(output.name, end.failed() ? hcl::Type() : end.value().type());
  }
  for (const auto& [source, schema] : *asked) {
    if (const Resolution<ProviderSchemaPtr> end = co_await schema.resolution(); end.failed()) {
      interface.gaps.push_back(
          end.error().disclosed_context("cannot find types from the provider " + to_string(source), {}));
    }
  }
  co_return interface;
}

Interface infer_with(const std::shared_ptr<const Configuration>& configuration,
                     const std::function<UnknownHost::Schemas(const Executor&)>& find_schemas) {
  return schema::wait_for<Interface>([&](Runtime& runtime, const Executor& executor) {
    const auto asked = std::make_shared<Asked>();
    const auto host =
        std::make_shared<UnknownHost>([asked, schemas = find_schemas(executor)](const ProviderSource& source) {
          return asked->emplace(source, schema_of(schemas, source)).first->second;
        });
    // Values from tfvars files say nothing of what another caller gives.
    EvaluationOptions options{.purpose = Purpose::infer, .called = true};
    for (const Variable& variable : configuration->root.module->variables) {
      options.inputs.emplace(variable.name, ready(hcl::Value::unknown(variable.type.type)));
    }
    return gather(Evaluation(runtime, configuration, host, std::move(options)), asked, {configuration});
  });
}

void add_files(const ModuleTree& tree, const fs::path& base, std::set<const Module*>& seen, std::set<fs::path>& files) {
  if (!seen.insert(tree.module.get()).second) {
    return;
  }
  for (const hcl::SourcePtr& source : tree.module->sources) {
    const fs::path file = (base / source->name()).lexically_normal();
    files.insert({file, file.parent_path()});
  }
  for (const auto& child : tree.children) {
    add_files(*child, base, seen, files);
  }
}

}  // namespace

Interface infer(std::shared_ptr<const Configuration> configuration, UnknownHost::Schemas schemas) {
  return infer_with(configuration, [&](const Executor& /*executor*/) { return schemas; });
}

Result<Interface> infer_folder(const fs::path& folder) {
  const hcl::Checked<std::shared_ptr<const Configuration>> loaded = load(folder, {.called = true});
  if (!loaded) {
    return hcl::to_error(loaded.error());
  }
  return infer_with(loaded.value(), [&](const Executor& executor) { return schemas_for(executor, loaded.value()); });
}

std::vector<fs::path> files_of(const Configuration& configuration) {
  std::set<const Module*> seen;
  std::set<fs::path> files;
  add_files(configuration.root, configuration.working_folder, seen, files);
  return {files.begin(), files.end()};
}

}  // namespace costack::module
