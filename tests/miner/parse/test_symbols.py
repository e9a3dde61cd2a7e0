import pytest

from faultatlas_miner.parse.symbols import reduce_symbol


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("void phi::AddKernel<float, phi::CPUContext>(phi::DenseTensor const&) + 12", "phi::AddKernel"),
        ("std::vector<int, std::allocator<int> > mill::grind<std::pair<int, int> >(int)", "mill::grind"),
        ("phi::enforce::GetCurrentTraceBackString[abi:cxx11](bool)", "phi::enforce::GetCurrentTraceBackString"),
        ("mill::(anonymous namespace)::Gear::operator()(long) const", "mill::Gear::operator()"),
        ("mill::operator<<(std::ostream&, mill::Gear const&)", "mill::operator<<"),
        ("mill::turn() [clone .cold.12]", "mill::turn"),
        ("turn.isra.0", "turn"),
        ("clone + 109", "clone"),
        ("mill::Gear<float, 3", "mill::Gear"),
        ("_ZN4mill4GearIfLi3EE4turnERKSt6vectorIiSaIiEE+0x1c", "mill::Gear::turn"),
        ("_ZNK4mill4Gear4sizeB5cxx11Ev", "mill::Gear::size"),
        ("_ZN4mill4GearC2Ei", "mill::Gear::Gear"),
        ("_ZN4mill12_GLOBAL__N_14spinEv", "mill::spin"),
        ("_ZSt9terminatev", "std::terminate"),
        ("_Z5grindPf", "grind"),
        ("??", None),
        ("(unknown)", None),
    ],
)
def test_reduce_symbol(symbol, name):
    assert reduce_symbol(symbol) == name
