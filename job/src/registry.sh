#!/usr/bin/env bash
# Prints registry.txt from the Vulkan registry: registry.sh vk.xml >registry.txt
set -euo pipefail
awk '
function attribute(key) {
    return match($0, " " key "=\"[^\"]*\"") ? substr($0, RSTART + length(key) + 3, RLENGTH - length(key) - 4) : ""
}
function version(text) {
    return text ~ /^VK_VERSION_/ ? substr(text, 14) : "-"
}
function for_vulkan(list) {
    return ("," list ",") ~ /,vulkan,/
}
/define <name>VK_HEADER_VERSION</ && !header++ {
    print "# Facts of the Vulkan registry (vk.xml, header version " $3 + 0 "), written by registry.sh."
}
/<type category="struct"/ {
    name = attribute("name")
    if (attribute("alias") != "") alias[name] = attribute("alias")
    is_features = name == "VkPhysicalDeviceFeatures" || attribute("structextends") ~ /VkPhysicalDeviceFeatures2/
    if (is_features) order[structs++] = structure = name
}
is_features && /<member values=/ { type_name[structure] = attribute("values") }
is_features && /<type>VkBool32</ && match($0, /<name>[^<]*/) {
    members[structure] = members[structure] " " substr($0, RSTART + 6, RLENGTH - 6)
}
/^        <\/type>/ { is_features = 0 }
/<feature api=/ { provider = for_vulkan(attribute("api")) ? substr(attribute("number"), 3) : "" }
/<extension name=/ {
    number = attribute("number")
    provider = for_vulkan(attribute("supported")) && attribute("type") == "device" ? attribute("name") : ""
    if (provider != "") {
        depends = attribute("depends")
        gsub(/VK_VERSION_1_[0-9]|[(),+]/, " ", depends)
        line = "extension " provider " " version(attribute("promotedto")) " " depends
        gsub(/ +/, " ", line)
        sub(/ $/, "", line)
        print line
    }
}
provider != "" && /<type name=/ {
    name = attribute("name") in alias ? alias[attribute("name")] : attribute("name")
    if (index(providers[name] ",", "," provider ",") == 0) providers[name] = providers[name] "," provider
}
/<enum / && attribute("extends") == "VkStructureType" && attribute("alias") == "" {
    block = attribute("extnumber") != "" ? attribute("extnumber") : number
    value = attribute("value")
    type_value[attribute("name")] = value != "" ? value : 1000000000 + (block - 1) * 1000 + attribute("offset")
}
/<\/extensions>/ { provider = "" }
/<spirv(extension|capability) / { line = "spirv " attribute("name") }
/<enable / && line ~ /^spirv/ {
    if (attribute("version") != "") line = line " version:" version(attribute("version"))
    if (attribute("extension") != "") line = line " extension:" attribute("extension")
    if (attribute("struct") != "") {
        name = attribute("struct") in alias ? alias[attribute("struct")] : attribute("struct")
        line = line " feature:" attribute("feature") ":" type_value[type_name[name]] + 0
    }
    if (attribute("property") != "") {
        line = line " property:" (attribute("value") == "VK_TRUE" ? attribute("member") : attribute("value"))
    }
}
/<\/spirv(extension|capability)>/ { print line; line = "" }
END {
    for (i = 0; i < structs; i++) {
        name = order[i]
        if (providers[name] != "") {
            print "features " type_value[type_name[name]] + 0 " " substr(providers[name], 2) members[name]
        }
    }
}' "$1"
