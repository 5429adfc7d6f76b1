#include "cli/arguments.hpp"

#include <charconv>
#include <filesystem>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace costack::cli {
namespace {

constexpr const char* program_footer =
    R"(A SELECTOR is a resource's name or, if it holds ::, its URN. A * matches any text.

Pulumi can run this program too: write `runtime: cpp` in Pulumi.yaml, and run `pulumi up`.

)";

constexpr const char* folder_footer =
    R"(A SELECTOR is the address of an instance, a resource or a module, such as
'module.net.aws_subnet.this["a"]'. In one that is no address, a * matches any text.

)";

constexpr const char* footer = R"(Secrets are encrypted with the passphrase in COSTACK_PASSPHRASE or in the file that
COSTACK_PASSPHRASE_FILE names, or else with a key file, which is made on first use.

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 unexpected changes, 4 declined or not in
the plan, 5 the stack is locked, 6 an interrupted create must be settled, 130 interrupted.)";

using Taker = std::function<void(std::string)>;

// An empty argument is most often a shell variable that was not set, so it never means the default.
CLI::Option* option(CLI::App& app, const char* name, const char* kind, const char* help, const Taker& take) {
  const auto take_each = [name, take](const CLI::results_t& values) {
    for (const std::string& value : values) {
      if (value.empty()) {
        throw CLI::ValidationError(name, "must not be empty");
      }
      take(value);
    }
    return true;
  };
  return app.add_option(name, take_each, help)->type_name(kind);
}

Taker into(std::string& text) {
  return [&text](std::string value) { text = std::move(value); };
}

Taker into(std::optional<std::string>& text) {
  return [&text](std::string value) { text = std::move(value); };
}

Taker into(std::vector<std::string>& list) {
  return [&list](std::string value) { list.push_back(std::move(value)); };
}

template <class Integer>
Taker into_count(const char* name, std::optional<Integer>& count) {
  return [name, &count](const std::string& text) {
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, count.emplace());
    if (error != std::errc() || end != last || *count < 1) {
      throw CLI::ValidationError(name, "must be a whole number, 1 or more");
    }
  };
}

Taker into_choice(const char* name, std::string& text, std::vector<std::string> choices) {
  return [name, &text, choices = std::move(choices)](std::string value) {
    if (std::ranges::find(choices, value) == choices.end()) {
      throw CLI::ValidationError(name, "must be one of " + CLI::detail::join(choices, ", "));
    }
    text = std::move(value);
  };
}

class Grammar {
 public:
  Grammar(const std::string& executable, Subject subject)
      : name_(std::filesystem::path(executable).filename()),
        app_(subject == Subject::folder
                 ? "Deploys a folder of .tf files, starts C++ projects, and generates typed SDKs.\n"
                 : name_ + " is an infrastructure program. It deploys itself, and keeps its state on this machine.\n",
             name_),
        given_{.executable = executable, .subject = subject} {
    app_.require_subcommand(0, 1);
    app_.get_formatter()->column_width(28);
    app_.get_formatter()->label("SUBCOMMAND", "COMMAND");
    add_common(app_);
    add_operations();
    add_queries();
    add_state(group("state", "Look at and mend the records of the stack's resources"));
    add_config(group("config", "Read and change the stack's configuration"));
    add_stack(group("stack", "List and remove stacks"));
    if (for_folder()) {
      add_folder_commands();
    }
    // Last, so that the commands do not inherit it.
    app_.footer(std::string(for_folder() ? folder_footer : program_footer) + footer);
  }

  std::variant<Invocation, Help> parse(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      return Help{help()};
    } catch (const CLI::ParseError& error) {
      // What is left over may be part of a secret.
      const bool takes_values = set_->parsed() || !given_.variables.empty();
      const bool quotes_value = takes_values && dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
      const char* const advice =
          set_->parsed() ? "too many arguments: quote the value, and put -- before one that starts with a dash"
                         : "an argument was not expected: check each flag, and quote a value that has spaces";
      throw Stop{Status::usage, std::string(quotes_value ? advice : error.what()) + "\nSee `" + path() + " --help`."};
    }
    if (!chosen_) {
      return Help{help(), false};
    }
    if (given_.verb == Verb::state_settle && !given_.value && !given_.absent) {
      throw Stop{Status::usage, "say what became of it: --id ID if the object was made, or --absent if not"};
    }
    if (given_.verb == Verb::state_move && given_.name.empty() && given_.parent.empty() && !given_.no_parent) {
      throw Stop{Status::usage, "give a new name, --parent or --no-parent"};
    }
    if (given_.verb == Verb::state_import && given_.input_file.empty() && !given_.empty) {
      throw Stop{Status::usage, "give the FILE to import\nSee `" + path() + " --help`."};
    }
    return given_;
  }

 private:
  [[nodiscard]] bool for_folder() const noexcept { return given_.subject == Subject::folder; }

  [[nodiscard]] const CLI::App& innermost() const {
    const CLI::App* app = &app_;
    while (!app->get_subcommands().empty()) {
      app = app->get_subcommands().front();
    }
    return *app;
  }

  [[nodiscard]] static std::string path_of(const CLI::App* app) {
    if (app == nullptr) {
      return {};
    }
    return app->get_parent() == nullptr ? app->get_name() : path_of(app->get_parent()) + " " + app->get_name();
  }

  [[nodiscard]] std::string path() const { return path_of(&innermost()); }
  [[nodiscard]] std::string help() const { return innermost().help(path_of(innermost().get_parent())); }

  static CLI::Option* flag(CLI::App& app, const char* name, const char* help, bool& value) {
    return app.add_flag_callback(name, [&value] { value = true; }, help)->disable_flag_override();
  }

  void add_folder_options(CLI::App& app) {
    const auto variable = [this, &app](const char* name, const char* kind, const char* help, bool is_file) {
      const auto take = [this, is_file](std::string text) { given_.variables.push_back({is_file, std::move(text)}); };
      // As they come, since the last one wins whichever flag gave it.
      return option(app, name, kind, help, take)->take_all()->trigger_on_parse();
    };
    for (CLI::Option* added : {
             option(app, "-C", "DIR", "Run as if started in this folder", into(given_.directory)),
             variable("--var", "NAME=VALUE", "Set a variable. May be repeated", false),
             variable("--var-file", "FILE", "Set the variables in this file. May be repeated", true),
         }) {
      added->group("Common options");
    }
  }

  void add_common(CLI::App& app) {
    if (for_folder()) {
      add_folder_options(app);
    }
    const char* const stack = for_folder() ? "The stack. By default $COSTACK_STACK, or OpenTofu's workspace"
                                           : "The stack. By default $COSTACK_STACK, or dev";
    const char* const project = for_folder() ? "By default root or, with --state-dir, the folder's name"
                                             : "By default the name in Pulumi.yaml, or the executable's";
    for (CLI::Option* added : {
             option(app, "-s,--stack", "NAME", stack, into(given_.stack)),
             option(app, "--project", "NAME", project, into(given_.project)),
             option(app, "--state-dir", "DIR", "By default .costack in the project's folder", into(given_.state_dir)),
             option(app, "--key-file", "FILE", "By default $COSTACK_KEY_FILE, or ~/.config/costack/state.key",
                    into(given_.key_file)),
             option(app, "--plugin-dir", "DIR", "Look here first for providers. May be repeated",
                    into(given_.plugin_dirs))
                 ->take_all(),
             flag(app, "-y,--yes", "Answer yes to every question", given_.yes),
             flag(app, "--json", "Write JSON", given_.json),
             flag(app, "--show-secrets", "Do not mask secrets", given_.show_secrets),
             option(app, "--color", "WHEN", "auto, always or never",
                    into_choice("--color", given_.color, {"auto", "always", "never"})),
         }) {
      added->group("Common options");
    }
  }

  CLI::App& group(const char* name, const char* help) { return *app_.add_subcommand(name, help)->group("Commands"); }

  CLI::App& command(CLI::App& parent, const char* name, Verb verb, const char* help) {
    CLI::App& app = *parent.add_subcommand(name, help)->group("Commands");
    app.callback([this, verb] {
      given_.verb = verb;
      chosen_ = true;
    });
    add_common(app);
    return app;
  }

  CLI::Option* add_selector(CLI::App& app, const char* help) {
    return option(app, "SELECTOR", "", help, into(given_.selectors));
  }

  void add_parallel(CLI::App& app) {
    option(app, "--parallel", "N", "The most provider calls at once. By default 32",
           into_count("--parallel", given_.parallel));
  }

  CLI::App& operation(const char* name, Verb verb, const char* help) {
    CLI::App& app = command(app_, name, verb, help);
    CLI::Option* target =
        option(app, "-t,--target", "SELECTOR", "Change only these. May be repeated", into(given_.selectors))
            ->take_all();
    flag(app, "--target-dependents", "Also their children and what depends on them", given_.dependents)->needs(target);
    if (verb == Verb::preview || verb == Verb::up) {
      option(app, "--replace", "SELECTOR", "Replace these even if unchanged. May be repeated", into(given_.replace))
          ->take_all();
    }
    if (verb != Verb::refresh) {
      flag(app, "--no-refresh", "Trust the state, and do not read the objects first", given_.no_refresh);
    }
    if (verb != Verb::destroy) {
      flag(app, "--expect-no-changes", "Exit with 3 if anything differs", given_.expect_no_changes);
    }
    if (verb == Verb::up || verb == Verb::destroy) {
      flag(app, "--skip-preview", "Do not preview first. Needs --yes", given_.skip_preview);
      flag(app, "--continue-on-error", "Go on with all that does not depend on a failure", given_.continue_on_error);
    }
    add_parallel(app);
    return app;
  }

  void add_operations() {
    CLI::App& preview = operation("preview", Verb::preview, "Show what `up` would do");
    option(preview, "--out", "FILE", "Save the plan, for `up --plan`", into(given_.output_file));

    CLI::App& up = operation("up", Verb::up, "Preview, ask, and bring the resources into line with the program");
    option(up, "--plan", "FILE", "Do not ask, and stop at a deletion or replacement that this plan lacks",
           into(given_.input_file))
        ->excludes("--target", "--replace", "--expect-no-changes");
    up.get_option("--skip-preview")->excludes("--expect-no-changes");

    operation("refresh", Verb::refresh, "Bring the state into line with the real objects");
    operation("destroy", Verb::destroy, "Preview, ask, and delete the stack's resources");

    CLI::App& import = command(app_, "import", Verb::import, "Adopt an existing object as a resource of the program");
    add_selector(import, "One resource of the program")->required();
    option(import, "ID", "", "What the provider knows the object by", into(given_.value))->required();
    add_parallel(import);
  }

  void add_queries() {
    CLI::App& output = command(app_, "output", Verb::output, "Show the stack's outputs");
    option(output, "NAME", "", "Only this one. A string is then written bare", into(given_.name));

    CLI::App& graph = command(app_, "graph", Verb::graph, "Write the graph of the stack's resources");
    option(graph, "--format", "FORMAT", "dot, the default, or mermaid",
           into_choice("--format", given_.format, {"dot", "mermaid"}));
  }

  void add_folder_commands() {
    command(app_, "validate", Verb::validate, "Check the configuration, with no state and no cloud");
    command(app_, "types", Verb::types, "Show the types of the variables and outputs");
    command(app_, "eval", Verb::eval, "Read an expression a line, and write the JSON value of each");
    // They are here for the help. Their own parser takes them if they come first.
    for (const auto& [name, help] : {std::pair{"new", "Start a C++ project"},
                                     {"gen", "Generate the typed C++ headers of a provider or a module"}}) {
      group(name, help).prefix_command()->callback([word = std::string(name)] {
        throw Stop{Status::usage, "`" + word + "` must be the first argument"};
      });
    }
  }

  void add_transfers(CLI::App& save, CLI::App& load) {
    option(save, "FILE", "", "By default, standard output", into(given_.output_file));
    CLI::Option* file = option(load, "FILE", "", "From `state export` or `pulumi stack export`. - is standard input",
                               into(given_.input_file));
    if (for_folder()) {
      save.description("Write the state for Pulumi or OpenTofu");
      option(save, "--format", "FORMAT", "pulumi, the default, or tofu, which needs --show-secrets",
             into_choice("--format", given_.format, {"pulumi", "tofu"}));
      load.description("Adopt OpenTofu's state, or replace the state with an exported one");
      file->description("An OpenTofu state file, or an export. - is standard input");
      flag(load, "--empty", "OpenTofu has no state for this workspace, so start with none", given_.empty)
          ->excludes(file);
    }
  }

  void add_state(CLI::App& state) {
    const auto several = [](CLI::Option* operand) { return operand->expected(1, -1)->allow_extra_args(); };
    const auto add_revision = [this](CLI::App& app, const char* name, const char* help) {
      return option(app, name, "N", help, into_count(name, given_.revision));
    };

    CLI::App& list = command(state, "list", Verb::state_list, "List the resources");
    several(add_selector(list, "Only these"));
    add_revision(list, "--revision", "As they were then");

    CLI::App& show = command(state, "show", Verb::state_show, "Show all that is recorded of a resource");
    several(add_selector(show, "The resources"))->required();
    add_revision(show, "--revision", "As it was then");

    CLI::App& move = command(state, "mv", Verb::state_move, "Give a resource's record another name or parent");
    add_selector(move, "One resource")->required();
    option(move, "NAME", "", "Its new name", into(given_.name));
    CLI::Option* parent = option(move, "--parent", "SELECTOR", "Its new parent", into(given_.parent));
    flag(move, "--no-parent", "Put it directly under the stack", given_.no_parent)->excludes(parent);

    CLI::App& remove = command(state, "rm", Verb::state_remove, "Forget resources, and leave their objects");
    several(add_selector(remove, "The resources"))->required();
    flag(remove, "--target-dependents", "Also their children and what depends on them", given_.dependents);

    CLI::App& unprotect = command(state, "unprotect", Verb::state_unprotect, "Let protected resources be deleted");
    several(add_selector(unprotect, "The resources"))->required();

    CLI::App& save = command(state, "export", Verb::state_export, "Write the state for `pulumi stack import`");
    add_revision(save, "--revision", "As it was then");
    add_transfers(save, command(state, "import", Verb::state_import, "Replace the state with an exported one"));

    command(state, "history", Verb::state_history, "List the earlier states");
    add_revision(command(state, "restore", Verb::state_restore, "Go back to an earlier state, and change no object"),
                 "REVISION", "From `state history`")
        ->required();

    add_revision(command(state, "prune", Verb::state_prune, "Drop the states before this one, for good"), "REVISION",
                 "From `state history`")
        ->required();

    CLI::App& settle = command(state, "settle", Verb::state_settle, "Say what became of an interrupted create");
    add_selector(settle, "The resource")->required();
    CLI::Option* id = option(settle, "--id", "ID", "The object was made, and has this id", into(given_.value));
    flag(settle, "--absent", "No object was made", given_.absent)->excludes(id);
  }

  void add_config(CLI::App& config) {
    const auto with_key = [this](CLI::App& app) {
      option(app, "KEY", "", "KEY for the project's own, or NAMESPACE:KEY", into(given_.name))->required();
      return &app;
    };
    with_key(command(config, "get", Verb::config_get, "Show one value"));
    set_ = with_key(command(config, "set", Verb::config_set, "Set one value, and make the stack if it is new"));
    const auto take_value = [this](const CLI::results_t& values) {
      given_.value = values.front();
      return true;
    };
    set_->add_option("VALUE", take_value, "Without it, the value is read from standard input or asked for");
    flag(*set_, "--secret", "Store it encrypted, and mask it", given_.secret);
    with_key(command(config, "rm", Verb::config_remove, "Remove one value"));
    command(config, "list", Verb::config_list, "Show all values").alias("ls");
  }

  void add_stack(CLI::App& stack) {
    command(stack, "ls", Verb::stack_list, "List the stacks in the state folder").alias("list");
    CLI::App& remove = command(stack, "rm", Verb::stack_remove, "Remove an empty stack, its history and configuration");
    option(remove, "NAME", "", "By default, the one that --stack gives", into(given_.stack))->excludes("--stack");
    flag(remove, "--force", "Also if it has resources. Their objects stay", given_.force);
  }

  std::string name_;
  CLI::App app_;
  CLI::App* set_ = nullptr;
  Invocation given_;
  bool chosen_ = false;
};

}  // namespace

std::variant<Invocation, Help> parse_arguments(int argc, const char* const* argv, Subject subject) {
  if (argc < 1) {
    throw Stop{Status::usage, "there are no arguments, not even the program's name"};
  }
  return Grammar(argv[0], subject).parse(argc, argv);
}

}  // namespace costack::cli
