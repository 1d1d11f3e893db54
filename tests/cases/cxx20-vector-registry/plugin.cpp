#include <vector>
extern std::vector<int> plugin_ids;
struct Plugin {
    explicit Plugin(int id) { plugin_ids.push_back(id); }
};
Plugin gzip_plugin(7), crc_plugin(9);
