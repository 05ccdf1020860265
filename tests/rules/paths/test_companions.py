import pytest

from house_lsp.rules.paths.companions import companion_names, is_companion, is_generated, is_test

PAIRS = """
    test_tax.py tax.py
    tests/test_tax.py src/shop/pay/tax.py
    tests/unit/pay/test_tax.py shop/pay/tax.py
    shop/pay/tests/test_tax.py shop/pay/tax.py
    shop/tax_test.py shop/tax.py
    tests/test_pay.py shop/pay/__init__.py
    shop/pay/tests.py shop/pay/__init__.py
    a/pay/tax_test.go a/pay/tax.go
    src/tax.test.js src/tax.js
    src/Cart.spec.tsx src/Cart.vue
    src/pay/__tests__/tax.ts src/pay/tax.ts
    packages/a/test/tax.js packages/a/lib/pay/tax.js
    src/Cart/Cart.test.tsx src/Cart/index.tsx
    src/tax.service.spec.ts src/tax.service.ts
    tests/tax.rs src/tax.rs
    crates/a/tests/tax_test.rs crates/a/src/tax/mod.rs
    src/tax/tests.rs src/tax.rs
    src/test/java/com/shop/TaxTest.java src/main/java/com/shop/Tax.java
    app/src/test/kotlin/shop/TaxSpec.kt app/src/main/java/shop/Tax.java
    test/TestTax.java src/Tax.java
    spec/models/tax_spec.rb app/models/tax.rb
    test/test_tax.rb lib/shop/tax.rb
    tests/Shop.Tests/Pay/TaxTests.cs src/Shop/Pay/Tax.cs
    Shop.UnitTests/TaxTest.cs Shop.Core/Tax.cs
    tests/Unit/Pay/TaxTest.php app/Pay/Tax.php
"""
STRANGERS = """
    tests/test_tax.py syntax.py
    tests/test_tax.py tax.js
    tests/test_tax.py docs/tax.md
    tests/cart/test_utils.py shop/pay/utils.py
    tests/b/a/test_tax.py a/b/tax.py
    cart/test_tax.py pay/tax.py
    tests/tax.py tax.py
    cart/tests.py pay/cart.py
    tax.py tax.py
    tests/tax_test.go tax.go
    lib/tax.js src/tax.js
    test/tax.js tests/tax.js
    packages/a/test/tax.test.js packages/b/src/tax.js
    tax.test.js tax.spec.js
    src/Cart/Cart.test.tsx src/Cart/other.tsx
    tests/test_shop.py shop/pay/__init__.py
    pay/tests/test_tax.py shop/pay/tax.py
    Testimony.java imony.java
    TestiPod.java iPod.java
    shop/pay/tests.py shop/pay/shop.py
    Contest.java Con.java
    Shop.Tests/TaxTests.cs Bank/Tax.cs
    Makefile tests/Makefile
    yarn.lock web/package.json
    Cargo.lock package.json
"""
LOCKS = """
    package-lock.json package.json
    a/web/pnpm-lock.yaml a/web/package.json
    uv.lock pyproject.toml
    go.sum go.mod
    Cargo.lock Cargo.toml
    gradle.lockfile build.gradle.kts
    Gemfile.lock Gemfile
    src/a/Shop/packages.lock.json src/a/Shop/Shop.csproj
    composer.lock composer.json
"""


def rows(table):
    return [line.split() for line in table.strip().splitlines()]


@pytest.mark.parametrize(("test", "source"), rows(PAIRS))
def test_a_test_and_its_source_are_companions_and_find_each_other_by_name(test, source):
    for path, other in ((test, source), (source, test)):
        assert is_companion(path, other)
        assert other.rpartition("/")[2] in companion_names(path)
    assert is_test(test)
    assert not is_test(source)


@pytest.mark.parametrize(("one", "other"), rows(STRANGERS))
def test_a_like_name_makes_no_companion(one, other):
    assert not is_companion(one, other)
    assert not is_companion(other, one)


@pytest.mark.parametrize(("lock", "manifest"), rows(LOCKS))
def test_a_lock_file_follows_its_manifest_but_not_the_other_way(lock, manifest):
    assert is_companion(lock, manifest)
    assert manifest.rpartition("/")[2] in companion_names(lock)
    assert not is_companion(manifest, lock)
    assert is_generated(lock)


def test_only_names_that_could_match_are_looked_up():
    assert companion_names("a/Tax.php") == ["TaxTest.php"]
    assert companion_names("README.md") == companion_names("py") == companion_names(".py") == []
    assert "__init__.py" not in companion_names("tax.py")


def test_code_among_tests_is_a_test_and_other_files_are_not():
    assert all(map(is_test, ("tests/helpers.py", "tests.py", "test.js")))
    assert not any(map(is_test, ("tests/data.json", "latest.py", "test_.py", "testing/a.py")))


def test_generated_files_are_known_by_name_or_folder():
    assert all(map(is_generated, ("a.min.js", "a/b.pb.go", "a_pb2.py", "a.snap", "a/dist/a.js", "a.generated.ts")))
    assert not any(map(is_generated, ("admin.js", "lock.py", "dist", "package.json", "generator/a.py")))
