# What `find_package(LLVM CONFIG)` gives a project that uses only the C API. Every component is the one library.

get_filename_component(LLVM_INSTALL_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

set(LLVM_VERSION_MAJOR 22)
set(LLVM_VERSION_MINOR 1)
set(LLVM_VERSION_PATCH 8)
set(LLVM_PACKAGE_VERSION ${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}.${LLVM_VERSION_PATCH})
set(LLVM_CMAKE_DIR "${CMAKE_CURRENT_LIST_DIR}")
set(LLVM_INCLUDE_DIR "${LLVM_INSTALL_PREFIX}/include")
set(LLVM_INCLUDE_DIRS "${LLVM_INCLUDE_DIR}")
set(LLVM_LIBRARY_DIR "${LLVM_INSTALL_PREFIX}/lib")
set(LLVM_LIBRARY_DIRS "${LLVM_LIBRARY_DIR}")
set(LLVM_TOOLS_BINARY_DIR "${LLVM_INSTALL_PREFIX}/bin")
set(LLVM_DEFINITIONS "")
set(LLVM_TARGETS_TO_BUILD AArch64 X86)
set(LLVM_AVAILABLE_LIBS LLVM)
set(LLVM_LINK_LLVM_DYLIB ON)
set(LLVM_ENABLE_RTTI OFF)

if(NOT TARGET LLVM)
  add_library(LLVM SHARED IMPORTED)
  set_target_properties(LLVM PROPERTIES
    IMPORTED_LOCATION "${LLVM_LIBRARY_DIR}/liblimpid_llvm.so"
    IMPORTED_NO_SONAME TRUE
    INTERFACE_INCLUDE_DIRECTORIES "${LLVM_INCLUDE_DIR}")
endif()

function(llvm_map_components_to_libnames result)
  set(${result} LLVM PARENT_SCOPE)
endfunction()

function(llvm_config target)
  target_link_libraries(${target} PRIVATE LLVM)
endfunction()
