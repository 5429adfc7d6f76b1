#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>

#include <boost/asio/any_io_executor.hpp>

#include "pulumi/settings.hpp"
#include "rpc/server.hpp"

namespace costack {
class ComponentPackage;
}

namespace costack::pulumi {

/// Constructs components and calls their methods. Each request is a deployment of its own, under the rules of any
/// other, so one that may have left a resource out fails. Its executor must run one handler at a time.
class ComponentService {
 public:
  ComponentService(boost::asio::any_io_executor executor, const ComponentPackage& package, std::string engine_address);
  ComponentService(const ComponentService&) = delete;
  ComponentService& operator=(const ComponentService&) = delete;
  ~ComponentService();

  void construct(const std::string& bytes, const rpc::ServerCall& call);
  void call(const std::string& bytes, const rpc::ServerCall& call);
  /// Ends all deployments, those too that stayed for their hooks.
  void close();

 private:
  class Run;
  template <class Request, class Work>
  void start(const std::string& bytes, const rpc::ServerCall& call, Work work);

  boost::asio::any_io_executor executor_;
  const ComponentPackage* package_;
  std::string engine_address_;
  std::list<Run> runs_;
};

}  // namespace costack::pulumi
