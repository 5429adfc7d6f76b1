#include "hcl/functions/folder.hpp"

#include <cstdlib>
#include <fstream>
#include <memory>
#include <stdexcept>

#include <openssl/core_names.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include "value/base64.hpp"

namespace costack::hcl::testing {
namespace {

// As the SSH protocol writes a string.
std::string counted(std::string_view bytes) {
  return std::string{0, 0, static_cast<char>(bytes.size() >> 8), static_cast<char>(bytes.size())}.append(bytes);
}

std::string ssh_number(const EVP_PKEY* key, const char* name) {
  BIGNUM* number = nullptr;
  EVP_PKEY_get_bn_param(key, name, &number);
  std::string bytes(BN_num_bits(number) / 8 + 1, '\0');
  BN_bn2binpad(number, reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(bytes.size()));
  BN_free(number);
  return counted(bytes);
}

std::string in_openssh_format(const EVP_PKEY* key) {
  const std::string kind = counted("ssh-rsa");
  std::string secret = "samesame" + kind;
  for (const char* name :
       {OSSL_PKEY_PARAM_RSA_N, OSSL_PKEY_PARAM_RSA_E, OSSL_PKEY_PARAM_RSA_D, OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
        OSSL_PKEY_PARAM_RSA_FACTOR1, OSSL_PKEY_PARAM_RSA_FACTOR2}) {
    secret += ssh_number(key, name);
  }
  secret += counted("comment");
  for (char padding = 1; secret.size() % 8 != 0; ++padding) {
    secret += padding;
  }
  const std::string bytes =
      std::string("openssh-key-v1\0", 15) + counted("none") + counted("none") + counted("") + std::string{0, 0, 0, 1} +
      counted(kind + ssh_number(key, OSSL_PKEY_PARAM_RSA_E) + ssh_number(key, OSSL_PKEY_PARAM_RSA_N)) + counted(secret);
  return "-----BEGIN OPENSSH PRIVATE KEY-----\n" + to_base64(bytes) + "\n-----END OPENSSH PRIVATE KEY-----\n";
}

}  // namespace

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "costack-hcl-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::runtime_error("no temporary folder");
  }
  path_ = std::filesystem::canonical(name);
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void Folder::write(const std::filesystem::path& name, std::string_view bytes) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
}

void Folder::write_rsa_files(std::string_view plain) const {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(EVP_RSA_gen(1024), EVP_PKEY_free);
  const std::unique_ptr<BIO, decltype(&BIO_free)> pem(BIO_new_file((path_ / "key.pem").c_str(), "w"), BIO_free);
  const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> context(EVP_PKEY_CTX_new(key.get(), nullptr),
                                                                            EVP_PKEY_CTX_free);
  std::size_t size = EVP_PKEY_get_size(key.get());
  std::string cipher(size, '\0');
  if (PEM_write_bio_PrivateKey_traditional(pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) != 1 ||
      EVP_PKEY_encrypt_init(context.get()) != 1 ||
      EVP_PKEY_encrypt(context.get(), reinterpret_cast<unsigned char*>(cipher.data()), &size,
                       reinterpret_cast<const unsigned char*>(plain.data()), plain.size()) != 1) {
    throw std::runtime_error("OpenSSL cannot encrypt");
  }
  write("key.openssh", in_openssh_format(key.get()));
  write("cipher.txt", to_base64(cipher));
}

}  // namespace costack::hcl::testing
