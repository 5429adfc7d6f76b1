#include "pulumi/host/language_host.hpp"

#include <exception>
#include <utility>

#include <boost/asio/co_spawn.hpp>

#include "pulumi/host/build_folder.hpp"
#include "pulumi/host/convert.hpp"
#include "pulumi/host/inventory.hpp"
#include "pulumi/host/launch.hpp"
#include "pulumi/host/packages.hpp"
#include "pulumi/methods.hpp"
#include "pulumi/wire_text.hpp"

namespace costack::pulumi {
namespace {

namespace asio = boost::asio;

asio::awaitable<void> run(Job& job, Toolchain toolchain, std::string engine_address, proto::RunRequest request,
                          rpc::ServerCall call) {
  proto::RunResponse response;
  try {
    response = co_await launch(job, std::move(toolchain), std::move(engine_address), std::move(request));
  } catch (const std::exception& error) {
    response.set_error(to_wire_text(error.what()));
  }
  call.reply(response.SerializeAsString());
}

asio::awaitable<void> install(Job& job, Toolchain toolchain, proto::InstallDependenciesRequest request,
                              rpc::ServerCall call) {
  const Command::Sink show = [call](std::string_view text) {
    proto::InstallDependenciesResponse response;
    response.mutable_stdout()->assign(text);
    call.write(response.SerializeAsString());
  };
  try {
    Project project = read_project(request.info()).value();
    if (project.binary.empty()) {
      BuildFolder folder(job, std::move(project), std::move(toolchain), show);
      show(co_await folder.configure());
      if (request.is_plugin()) {
        co_await folder.build();
      }
    }
    call.finish();
  } catch (const std::exception& error) {
    // A status has room for a line, and a stream for all that CMake printed.
    const std::string_view text = error.what();
    const std::size_t line_end = text.find(":\n");
    if (line_end != std::string_view::npos) {
      show(text.substr(line_end + 2));
    }
    call.finish({rpc::Code::failed_precondition, to_wire_text(text.substr(0, line_end))});
  }
}

asio::awaitable<void> about(Job& job, Toolchain toolchain, rpc::ServerCall call) {
  std::string banner;
  Command command{.program = toolchain.compiler, .arguments = {"--version"}};
  command.pipes[1] = [&banner](std::string_view bytes) { banner += bytes; };
  co_await job.run(std::move(command));
  proto::AboutResponse response;
  response.set_executable(to_wire_text(toolchain.compiler));
  response.set_version(to_wire_text(banner.substr(0, banner.find('\n'))));
  for (const auto& [key, value] :
       {std::pair<std::string, std::string>("costack", COSTACK_VERSION), {"costack_DIR", toolchain.package_dir}}) {
    proto::TextEntry& entry = *response.add_metadata();
    entry.set_key(key);
    entry.set_value(to_wire_text(value));
  }
  call.reply(response.SerializeAsString());
}

/// For work that blocks. Pulumi's loader may need this very host, to start the plugin that has a schema.
asio::awaitable<void> reply_later(Job& job, std::function<std::string()> respond, rpc::ServerCall call) {
  std::string reply;
  co_await job.offload([&] { reply = respond(); });
  call.reply(std::move(reply));
}

template <class Response>
asio::awaitable<void> list(Job& job, Toolchain toolchain, proto::ProgramInfo info,
                           Response (*respond)(const std::vector<SdkFacts>&), rpc::ServerCall call) {
  call.reply(respond(co_await sdks_of(job, std::move(toolchain), std::move(info))).SerializeAsString());
}

asio::awaitable<void> link(Job& job, Toolchain toolchain, proto::LinkRequest request, rpc::ServerCall call) {
  proto::LinkResponse response;
  response.set_import_instructions(to_wire_text(co_await link_packages(job, std::move(toolchain), std::move(request))));
  call.reply(response.SerializeAsString());
}

}  // namespace

/// Serves a method with a coroutine that is cancelled when its call is.
template <class Request, class Work>
void LanguageHost::serve(std::string_view method, Work work) {
  server_.handle(std::string(method), [this, work](const std::string& bytes, const rpc::ServerCall& call) {
    Request request;
    if (stopping_ || !request.ParseFromString(bytes)) {
      call.finish(stopping_ ? rpc::Status{rpc::Code::unavailable, "the language host is stopping"}
                            : rpc::Status{rpc::Code::invalid_argument, "the request is malformed"});
      return;
    }
    const auto job = jobs_.insert(jobs_.end(), std::make_shared<Job>(executor_));
    call.on_cancel([weak = std::weak_ptr(*job)] {
      if (const std::shared_ptr<Job> running = weak.lock()) {
        running->cancel();
      }
    });
    asio::co_spawn(executor_, work(**job, std::move(request), call),
                   [this, job, call](const std::exception_ptr& thrown) {
                     try {
                       if (thrown) {
                         std::rethrow_exception(thrown);
                       }
                     } catch (const std::exception& error) {
                       call.finish({rpc::Code::unknown, to_wire_text(error.what())});
                     }
                     jobs_.erase(job);
                     if (stopping_) {
                       stop();
                     }
                   });
  });
}

template <class Request, class Respond>
void LanguageHost::serve_blocking(std::string_view method, Respond respond) {
  serve<Request>(method, [respond](Job& job, Request request, rpc::ServerCall call) {
    return reply_later(job, [respond, request = std::move(request)] { return respond(request); }, std::move(call));
  });
}

LanguageHost::LanguageHost(asio::any_io_executor executor, rpc::Server server, Toolchain toolchain,
                           std::string engine_address)
    : executor_(std::move(executor)),
      server_(std::move(server)),
      toolchain_(std::move(toolchain)),
      engine_address_(std::move(engine_address)) {
  const auto answer = [this](std::string_view name, auto respond) {
    server_.handle(std::string(name), [respond](const std::string& request, const rpc::ServerCall& call) {
      call.reply(respond(request));
    });
  };
  answer(method::runtime_options_prompts, [](const std::string& /*request*/) { return ""; });
  answer(method::get_plugin_info, [](const std::string& /*request*/) {
    proto::PluginInfo info;
    info.set_version(COSTACK_VERSION);
    return info.SerializeAsString();
  });
  answer(method::handshake, [this](const std::string& bytes) {
    if (proto::LanguageHandshakeRequest request; request.ParseFromString(bytes)) {
      engine_address_ = request.engine_address();
    }
    return "";
  });
  answer(method::cancel, [this](const std::string& /*request*/) {
    // A provider has yet to finish what it began.
    cancel_jobs(false);
    return "";
  });

  serve<proto::RunRequest>(method::run, [this](Job& job, proto::RunRequest request, rpc::ServerCall call) {
    return run(job, toolchain_, engine_address_, std::move(request), std::move(call));
  });
  serve<proto::InstallDependenciesRequest>(
      method::install_dependencies, [this](Job& job, proto::InstallDependenciesRequest request, rpc::ServerCall call) {
        return install(job, toolchain_, std::move(request), std::move(call));
      });
  serve<proto::RunPluginRequest>(method::run_plugin,
                                 [this](Job& job, proto::RunPluginRequest request, rpc::ServerCall call) {
                                   return launch_plugin(job, toolchain_, std::move(request), std::move(call));
                                 });
  serve<proto::GetRequiredPackagesRequest>(
      method::get_required_packages,
      [this](Job& job, const proto::GetRequiredPackagesRequest& request, rpc::ServerCall call) {
        return list(job, toolchain_, request.info(), required_packages, std::move(call));
      });
  serve<proto::GetProgramDependenciesRequest>(
      method::get_program_dependencies,
      [this](Job& job, const proto::GetProgramDependenciesRequest& request, rpc::ServerCall call) {
        return list(job, toolchain_, request.info(), program_dependencies, std::move(call));
      });
  serve_blocking<proto::GeneratePackageRequest>(method::generate_package, [](const auto& request) {
    generate_package(request);
    return std::string();
  });
  serve_blocking<proto::GenerateProgramRequest>(
      method::generate_program, [](const auto& request) { return convert_program(request).SerializeAsString(); });
  serve_blocking<proto::GenerateProjectRequest>(method::generate_project, [this](const auto& request) {
    return convert_project(toolchain_, request).SerializeAsString();
  });
  serve_blocking<proto::PackRequest>(method::pack,
                                     [](const auto& request) { return pack(request).SerializeAsString(); });
  serve<proto::LinkRequest>(method::link, [this](Job& job, proto::LinkRequest request, rpc::ServerCall call) {
    return link(job, toolchain_, std::move(request), std::move(call));
  });
  serve<proto::AboutRequest>(method::about,
                             [this](Job& job, const proto::AboutRequest& /*request*/, rpc::ServerCall call) {
                               return about(job, toolchain_, std::move(call));
                             });
}

void LanguageHost::stop() {
  stopping_ = true;
  cancel_jobs(true);
  if (jobs_.empty()) {
    server_.shut_down();
  }
}

void LanguageHost::cancel_jobs(bool plugins_too) {
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (plugins_too || !job->serves_plugin) {
      job->cancel();
    }
  }
}

}  // namespace costack::pulumi
