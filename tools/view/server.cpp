#include "tools/view/server.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <httplib.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <regex>

#include "formats/images/colour.hpp"
#include "harness/core/support/errors.hpp"
#include "harness/core/support/json.hpp"
#include "tools/view/view_files.hpp"

namespace reprise::harness::geodesic_adapter {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr const char* plain_text = "text/plain; charset=utf-8";

// All that the page may change, with the range of each slider. None names a file.
const std::vector<Parameter>& controls() {
  static const std::vector<Parameter> all = [] {
    std::vector<Parameter> found = metric_parameters();
    const auto add = [&](const char* name, double min = 0, double max = 0) {
      found.push_back(find_parameter(parameters(), {name}));
      found.back().min = min;
      found.back().max = max;
    };
    add("observer");
    add("distance", 2, 100);
    add("inclination", 0, 180);
    add("azimuth", -180, 180);
    add("fov", 5, 150);
    add("span", 5, 200);
    add("yaw", -180, 180);
    add("pitch", -90, 90);
    add("roll", -180, 180);
    add("time", 0, 1000);
    add("disc");
    add("disc_outer", 3, 60);
    add("temperature", 1500, 20000);
    add("rings", 0, 1);
    add("sky");
    add("exposure", 0, 8);
    return found;
  }();
  return all;
}

Json describe_controls() {
  Json list = Json::array();
  for (const Parameter& control : controls()) {
    list.push_back({{"name", control.name},
                    {"help", control.help},
                    {"min", control.min},
                    {"max", control.max},
                    {"choices", control.choices},
                    {"ofMetric",
                     std::ranges::count(metric_parameters(), control.name, &Parameter::name) > 0}});
  }
  return list;
}

Json describe(const Frame& frame, const Canvas& canvas) {
  Json state{{"device", canvas.name}, {"seconds", frame.seconds}, {"variables", Json::array()}};
  for (const Parameter& control : controls()) {
    const auto store = [&]<class T>(const T& value) {
      if constexpr (!std::is_same_v<T, std::monostate>) state["values"][control.name] = value;
    };
    std::visit(store, frame.values.at(control.name));
  }
  for (const auto& [name, value, min, max] : frame.variables)
    state["variables"].push_back({{"name", name}, {"value", value}, {"min", min}, {"max", max}});
  return state;
}

// Every user of the machine can connect, so all addresses start with a secret.
std::string secret_home() {
  std::array<unsigned char, 16> token{};
  if (RAND_bytes(token.data(), token.size()) != 1)
    throw EnvironmentError("OpenSSL has no random bytes");
  return fmt::format("/{:02x}/", fmt::join(token, ""));
}

bool knows_secret(const httplib::Request& request, const std::string& home) {
  return request.path.size() >= home.size() &&
         CRYPTO_memcmp(request.path.data(), home.data(), home.size()) == 0;
}

// A tunnel may change the port, but not the name. Another name is a site whose DNS points here.
bool is_from_own_page(const httplib::Request& request, const std::string& home) {
  static const std::regex local(R"((localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?)",
                                std::regex::icase);
  const std::string host = request.get_header_value("Host");
  const std::string site = request.get_header_value("Sec-Fetch-Site");
  const bool opens_page =
      request.path == home && request.get_header_value("Sec-Fetch-Dest") == "document";
  return std::regex_match(host, local) &&
         (!request.has_header("Origin") ||
          request.get_header_value("Origin") == "http://" + host) &&
         (site.empty() || site == "same-origin" || site == "none" || opens_page);
}

void send_frame(Studio& studio, const httplib::Request& request, httplib::Response& response) {
  try {
    std::vector<Setting> changes;
    for (const auto& [name, value] : request.params) {
      if (name != "variables" && std::ranges::count(controls(), name, &Parameter::name) == 0)
        throw InputError(fmt::format("the page cannot set '{}'", name));
      changes.push_back({name, value});
    }
    const Frame frame = studio.preview(changes);
    response.set_header("Reprise-Frame", describe(frame, studio.canvas()).dump(-1, ' ', true));
    response.set_content(encode_jpeg(frame.pixels), "image/jpeg");
  } catch (const std::exception& error) {
    response.status = dynamic_cast<const InputError*>(&error) != nullptr ? 400 : 500;
    response.set_content(error.what(), plain_text);
  }
}

}  // namespace

void serve(Studio& studio, int port) {
  const std::string home = secret_home();
  httplib::Server server;
  server.set_default_headers(
      {{"Cache-Control", "no-store"},
       {"Referrer-Policy", "no-referrer"},
       {"X-Content-Type-Options", "nosniff"},
       {"Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'"}});
  server.set_payload_max_length(0);
  server.set_tcp_nodelay(true);
  // The library's default would let a second server share the port.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    if (knows_secret(request, home) && is_from_own_page(request, home))
      return httplib::Server::HandlerResponse::Unhandled;
    response.status = 403;
    response.set_content(
        "Only this server's own page, at the address that it printed, may use it.\n", plain_text);
    return httplib::Server::HandlerResponse::Handled;
  });

  const auto offer = [&](const char* path, const std::string& text, const char* type) {
    server.Get(home + path, [=](const httplib::Request&, httplib::Response& response) {
      response.set_content(text, type);
    });
  };
  offer("", view_files().at("page.html"), "text/html; charset=utf-8");
  offer("page.css", view_files().at("page.css"), "text/css");
  offer("page.js", view_files().at("page.js"), "text/javascript");
  offer("controls", to_text(describe_controls()), "application/json");
  server.Get(home + "version", [&](const httplib::Request&, httplib::Response& response) {
    response.set_content(studio.scene_version(), plain_text);
  });
  std::mutex one_frame;
  server.Get(home + "frame", [&](const httplib::Request& request, httplib::Response& response) {
    const std::scoped_lock lock(one_frame);
    send_frame(studio, request, response);
  });

  const int bound = port == 0                             ? server.bind_to_any_port(loopback)
                    : server.bind_to_port(loopback, port) ? port
                                                          : -1;
  if (bound < 0)
    throw EnvironmentError(
        fmt::format("cannot listen on port {}: choose another with --port", port));
  fmt::print("http://{0}:{1}{2}\nFrom another machine, first run: ssh -L {1}:{0}:{1} HOST\n",
             loopback, bound, home);
  std::fflush(stdout);
  if (!server.listen_after_bind()) throw EnvironmentError("the server stopped");
}

}  // namespace reprise::harness::geodesic_adapter
