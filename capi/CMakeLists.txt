# Builds and installs the C library and the spvhone program:
#
#   cmake -S capi -B build && cmake --build build && cmake --install build --prefix PREFIX
cmake_minimum_required(VERSION 3.21)
file(STRINGS ../Cargo.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(spvhone VERSION ${version} LANGUAGES C)

set(SPVHONE_LIBRARIES "" CACHE PATH "A folder with the libraries, if they are built already")
set(SPVHONE_PROGRAMS "" CACHE PATH "A folder with the programs, if they are built already")

# One package at a time, so that the library gets none of the front ends.
function(build_unless_given folder package)
    if(NOT ${folder})
        set(${folder} "${PROJECT_BINARY_DIR}/cargo/release" PARENT_SCOPE)
        add_custom_target(build-${package} ALL USES_TERMINAL VERBATIM WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
            COMMAND cargo build --locked --release -p ${package} --target-dir "${PROJECT_BINARY_DIR}/cargo")
    endif()
endfunction()
build_unless_given(SPVHONE_LIBRARIES spvhone-capi)
build_unless_given(SPVHONE_PROGRAMS spvhone)

set(static "${CMAKE_STATIC_LIBRARY_PREFIX}spvhone${CMAKE_STATIC_LIBRARY_SUFFIX}")
if(WIN32)
    set(shared bin/spvhone.dll)
    set(system_libraries kernel32 ntdll userenv ws2_32 dbghelp)
    if(MSVC)
        set(import spvhone.dll.lib)
    else()
        set(import libspvhone.dll.a)
    endif()
else()
    set(shared "lib/libspvhone${CMAKE_SHARED_LIBRARY_SUFFIX}")
    set(system_libraries pthread ${CMAKE_DL_LIBS} m)
endif()
cmake_path(GET shared FILENAME shared_name)
cmake_path(GET shared PARENT_PATH shared_folder)
list(JOIN system_libraries " -l" system_flags)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(spvhoneConfigVersion.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/spvhoneConfig.cmake.in spvhoneConfig.cmake @ONLY)
configure_file(cmake/spvhone.pc.in spvhone.pc @ONLY)

install(FILES include/spvhone.h DESTINATION include)
foreach(library ${static} ${import})
    install(FILES "${SPVHONE_LIBRARIES}/${library}" DESTINATION lib)
endforeach()
install(PROGRAMS "${SPVHONE_LIBRARIES}/${shared_name}" DESTINATION ${shared_folder})
foreach(program spvhone spvhone-layer)
    install(PROGRAMS "${SPVHONE_PROGRAMS}/${program}${CMAKE_EXECUTABLE_SUFFIX}" DESTINATION bin)
endforeach()
install(FILES "${PROJECT_BINARY_DIR}/spvhone.pc" DESTINATION lib/pkgconfig)
install(FILES "${PROJECT_BINARY_DIR}/spvhoneConfig.cmake" "${PROJECT_BINARY_DIR}/spvhoneConfigVersion.cmake"
    cmake/spvhoneShaders.cmake DESTINATION lib/cmake/spvhone)
