#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <string>

#include <boost/asio/any_io_executor.hpp>

#include "pulumi/host/toolchain.hpp"
#include "rpc/server.hpp"

namespace costack::pulumi {

class Job;

/// Pulumi's language runtime service for `runtime: cpp`. Requests may overlap.
/// It must outlive all the work on its executor, which must run one handler at a time.
class LanguageHost {
 public:
  LanguageHost(boost::asio::any_io_executor executor, rpc::Server server, Toolchain toolchain,
               std::string engine_address);
  LanguageHost(const LanguageHost&) = delete;
  LanguageHost& operator=(const LanguageHost&) = delete;
  ~LanguageHost() = default;

  /// Interrupts every build and program, answers their requests, and then leaves no work on the executor.
  void stop();

 private:
  template <class Request, class Work>
  void serve(std::string_view method, Work work);
  template <class Request, class Respond>
  void serve_blocking(std::string_view method, Respond respond);
  void cancel_jobs(bool plugins_too);

  boost::asio::any_io_executor executor_;
  rpc::Server server_;
  Toolchain toolchain_;
  std::string engine_address_;
  std::list<std::shared_ptr<Job>> jobs_;
  bool stopping_ = false;
};

}  // namespace costack::pulumi
