"""Beck as its users get it: installed, from the Debian package, and fetched by CMake."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
BUILD = Path(os.environ["BECK_BUILD"])
SOLUTION = "1.000000 2.000000\n"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
LARGE = unittest.skipUnless(os.environ.get("BECK_TEST_LARGE") == "1", "it builds Beck anew")


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="beck-user-"))
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copytree(HERE / "user", self.folder / "user")

    def need(self, *tools):
        for tool in tools:
            if not shutil.which(tool):
                self.skipTest(f"{tool} is not installed")

    def run_ok(self, *command, **environment):
        result = subprocess.run(
            [str(word) for word in command],
            cwd=self.folder,
            env=os.environ | {name: str(value) for name, value in environment.items()},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        self.last_errors = result.stderr
        return result.stdout

    def build(self, folder):
        self.run_ok("cmake", "--build", folder, "--parallel", os.cpu_count())

    def check_user_project(self):
        self.build("built")
        for program in ("solve_c", "solve_cpp", "solve_static"):
            self.assertEqual(self.run_ok(f"built/{program}"), SOLUTION)
        self.assertIn("[libbeck.so.0]", self.run_ok("readelf", "-d", "built/solve_c"))
        self.assertNotIn("libbeck", self.run_ok("readelf", "-d", "built/solve_static"))

    def unpack_package(self, build):
        self.need("dpkg-deb", "dpkg-shlibdeps", "file")
        self.run_ok("cpack", "--config", build / "CPackConfig.cmake", "-B", self.folder / "package")
        [package] = (self.folder / "package").glob("beck_*.deb")
        dependencies = self.run_ok("dpkg-deb", "--field", package, "Depends")
        self.assertRegex(dependencies, "libc6.*zlib1g")
        self.assertIn("libarchive13", dependencies)
        self.assertNotIn("mpi", dependencies)
        self.run_ok("dpkg-deb", "--extract", package, "root")
        return self.folder / "root/usr"

    def check_find_package(self, prefix):
        self.run_ok("cmake", "-S", "user", "-B", "built", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertIn(f"beck_DIR:PATH={prefix}", (self.folder / "built/CMakeCache.txt").read_text())
        self.check_user_project()


class FromThisBuild(Case):
    def install(self):
        """The tree is moved, to show that nothing in it depends on where it was put."""
        self.run_ok("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved")

    def test_the_debian_package_serves_cmake(self):
        prefix = self.unpack_package(BUILD)
        # A whole path only: a checkout at /beck is also the end of lib/cmake/beck.
        checkout = r"(?:-[IL]|(?<![\w}./-]))" + re.escape(str(CHECKOUT)) + r"(?![\w.-])"
        for path in [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]:
            self.assertNotRegex(path.read_text(), checkout, path)
        self.check_find_package(prefix)

    def test_pkg_config(self):
        self.need("pkg-config")
        [pc] = self.install().rglob("beck.pc")
        for mode in ([], ["--static"]):
            flags = self.run_ok("pkg-config", *mode, "--cflags", "--libs", pc).split()
            flags = ["-l:libbeck.a" if mode and flag == "-lbeck" else flag for flag in flags]
            self.run_ok("cc", "-std=c11", *STRICT, "user/solve.c", *flags, "-o", "solve")
            path = "" if mode else pc.parents[1]
            self.assertEqual(self.run_ok("./solve", LD_LIBRARY_PATH=path), SOLUTION)

    def test_the_manuals_mpi_program(self):
        if not (BUILD / "libbeck-mpi.so").exists():
            self.skipTest("this build has no MPI")
        prefix = self.install()
        program = (CHECKOUT / "docs/mpi.md").read_text().split("```c\n")[1].split("```")[0]
        (self.folder / "blur.c").write_text(program.replace("4096", "64"))
        (self.folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.20)\nproject(blur C)\n"
            "find_package(beck-mpi REQUIRED)\nadd_executable(blur blur.c)\n"
            "target_link_libraries(blur beck::mpi beck::beck)\n"
        )
        self.run_ok("cmake", "-B", "built", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.build("built")
        one_rank = {"BECK_DEVICE": "ref", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}
        variance = float.fromhex(self.run_ok("built/blur", **one_rank))
        self.assertAlmostEqual(variance, 1 / 24, delta=0.005)
        (self.folder / "a.mtx").write_text("%%MatrixMarket matrix array real general\n1 1\n2\n")
        report = self.run_ok(prefix / "bin/beck", "solve", "--mpi", "--json", "a.mtx", **one_rank)
        self.assertRegex(report, '"ranks": ?1')

    def test_the_tool_and_its_page(self):
        self.need("groff")
        prefix = self.install()
        self.assertEqual(self.run_ok(prefix / "bin/beck", "eval", "sum(arange(5))").strip(), "10")
        page = self.run_ok("groff", "-man", "-ww", "-Tascii", "-P-cbou", *prefix.rglob("beck.1"))
        self.assertEqual(self.last_errors, "")
        for words in ("beck solve", "--max-iter N", "--device ID", "BECK_CACHE_DIR"):
            self.assertIn(words, page)
        self.assertIn("MIT License", (prefix / "share/doc/beck/LICENSE").read_text())


class Headers(Case):
    """The programs instantiate the templates, where most warnings arise."""

    def check(self, compiler, *programs):
        self.need(compiler)
        includes = [f"-I{CHECKOUT}/include", f"-isystem{CHECKOUT}/tests", "-fsyntax-only"]
        sources = [CHECKOUT / "tests/cpp" / program for program in programs]
        self.run_ok(compiler, "-std=c++17", *STRICT, *includes, *sources)

    def test_gcc(self):
        self.check("g++", "time_twins.cpp")

    def test_clang(self):
        self.check(
            "clang++", "test_cpp_api.cpp", "test_peakstream.cpp", "test_peakstream_programs.cpp"
        )


class WithTheCheckoutDeleted(Case):
    """These take the last commit, not the working tree."""

    def clone(self):
        self.need("git")
        if not (CHECKOUT / ".git").exists():
            self.skipTest("this is no git checkout")
        self.run_ok("git", "clone", "--quiet", CHECKOUT, "checkout")
        return self.folder / "checkout"

    @LARGE
    def test_debian_package(self):
        checkout = self.clone()
        self.run_ok("cmake", "-S", checkout, "-B", checkout / "build")
        self.build(checkout / "build")
        prefix = self.unpack_package(checkout / "build")
        shutil.rmtree(checkout)
        self.check_find_package(prefix)

    @LARGE
    def test_fetch_content(self):
        """The user's flags are ones that Beck must keep out of its own sources."""
        checkout = self.clone()
        commit = self.run_ok("git", "-C", checkout, "rev-parse", "HEAD").strip()
        source = [f"-DBECK_URL={checkout.as_uri()}", f"-DBECK_COMMIT={commit}"]
        self.run_ok(
            "cmake", "-S", "user", "-B", "built", *source, "-DCMAKE_C_FLAGS=-ffast-math -flto"
        )
        shutil.rmtree(checkout)
        self.check_user_project()
        self.assertEqual(list(self.folder.rglob("CPackConfig.cmake")), [])


if __name__ == "__main__":
    unittest.main()
