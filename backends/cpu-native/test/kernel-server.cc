// Runs calls that arrive on standard input, so that the kernels can be tested under an emulator, without
// Node. emulated-backend.ts is the other end. Every message is a length and that many bytes.
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "addon/native/engine.h"

namespace visionops {
namespace {

std::string receive() {
  std::uint32_t length;
  if (std::fread(&length, sizeof length, 1, stdin) != 1) std::exit(0);
  std::string bytes(length, '\0');
  if (std::fread(bytes.data(), 1, length, stdin) != length) std::exit(1);
  return bytes;
}

void send(const void* bytes, std::uint32_t length) {
  std::fwrite(&length, sizeof length, 1, stdout);
  std::fwrite(bytes, 1, length, stdout);
  std::fflush(stdout);
}

// The fields as lines, then every buffer. The answer is every buffer again.
void serve_call(Engine& engine) {
  Fields fields;
  std::istringstream lines(receive());
  for (std::string path, value; lines >> path >> value;)
    fields.values[path] = std::strtod(value.c_str(), nullptr);
  const Plan plan(fields);
  std::vector<std::shared_ptr<Buffer>> buffers(plan.operands.size());
  for (auto& buffer : buffers) {
    const std::string bytes = receive();
    buffer = std::make_shared<Buffer>(
        Buffer{std::ssize(bytes), std::make_shared<Contents>(engine.pool(), bytes.size())});
    std::ranges::copy(std::as_bytes(std::span(bytes)), buffer->contents->memory.data());
  }
  Engine::check(plan, buffers);
  engine.run(plan, buffers);
  for (const auto& buffer : buffers) send(buffer->contents->memory.data(), buffer->bytes);
}

}  // namespace
}  // namespace visionops

int main() {
  const auto engine = visionops::open_engine(
      {{{"instructionSet=", 1}, {"threads", 2}, {"memoryLimit", 1 << 30}, {"guarded", 1}}});
  const std::string name = std::get<std::string>(engine->facts().at("isa"));
  visionops::send(name.data(), name.size());
  while (true) visionops::serve_call(*engine);
}
