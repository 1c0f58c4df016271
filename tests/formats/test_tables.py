"""A table gives the result of a clean one, or a message that names the cause."""
# ruff: noqa: RUF001

import math

import numpy as np
import pytest

from support.samples import Reader, result_of

SPECTRUM = "20,30\n40,90\n60,50\n"
PULSE = "0,0\n0.25,1.5\n0.5,-2.25\n1,0\n"
ANGLES = f"0\n{math.pi / 4}\n{math.pi / 2}\n"
ATTENUATION = "1,1200\n10,26\n10,80\n125,0.25\n"
MATERIALS = "label,k,density,cp\n0,15,7900,480\n1,120,3200,700\n"
MOTION = f"0,0,0,0,0,0,0\n1,5,0,0,0,0,{math.pi / 2}\n"
NIST = """Table 3, for Z = 13
____________________________________
   Energy       μ/ρ        μen/ρ
    (MeV)      (cm2/g)     (cm2/g)
____________________________________

   1.00000E-03  1.200E+03  1.183E+03
   1.00000E-02  2.600E+01  2.543E+01
K  1.00000E-02  8.000E+01  7.000E+01
   1.25000E-01  2.500E-01  3.794E-02
"""


def outcome(name, text, tmp_path, *settings):
    reader = Reader(name, tmp_path)
    reader.words += [f"--set={setting}" for setting in settings]
    reader.sample.write_text(text, encoding="utf-8")
    return reader.run()


def figures(done):
    """All but the parameters, which may say how the file was read."""
    return [case[1:] for case in result_of(done, None)]


@pytest.mark.parametrize(
    ("name", "plain", "other"),
    [
        ("spectrum", SPECTRUM, "counts,energy_keV\n30,20\n90,40\n50,60\n"),
        ("spectrum", SPECTRUM, "Photons;Energy (keV)\n30;20\n90;40\n50;60\n"),
        ("spectrum", SPECTRUM, "N eV\n30 20000\n90 40000\n50 60000\n"),
        ("spectrum", SPECTRUM, "# counts EnergyMeV\n30,0.02\n90,0.04\n50,0.06\n"),
        ("spectrum", SPECTRUM, "Photon energy [eV]   Total counts\n2e4 30\n4e4 90\n6e4 50\n"),
        ("spectrum", SPECTRUM, 'energy,photons,note\n20,30,soft\n40,90,"peak, 2"\n60,50,\n'),
        ("spectrum", SPECTRUM, 'note,energy,n\n"two\nlines",20,30\n"5"" pipe",40,90\n,60,50\n'),
        ("spectrum", SPECTRUM, "counts,energy\n30,20,soft\n90,40,peak\n50,60,hard\n"),
        ("spectrum", SPECTRUM, ",E,error,counts\n0,20,5,30\n1,40,9,90\n2,60,7,50\n"),
        ("spectrum", SPECTRUM, "kVp,80\nfilter,2.5\nenergy,counts\n" + SPECTRUM),
        ("spectrum", SPECTRUM, "Spectrum of a 6 MeV linac\nx,y\n" + SPECTRUM),
        ("spectrum", SPECTRUM, "energy,counts\nMeV,\n0.02,30\n0.04,90\n0.06,50\n"),
        ("spectrum", SPECTRUM, "| keV | n |\n|---|---|\n| 20 | 30 |\n| 40 | 90 |\n| 60 | 50 |\n"),
        ("spectrum", SPECTRUM, f"```csv\nenergy,counts\n-,-\n{SPECTRUM}```\n"),
        ("spectrum", SPECTRUM, "20,30 # soft\n40,90\n60,50 ! hard\n"),
        ("spectrum", "30,0.25\n50,1.125\n", "30;0,25\n50;1,125\n"),
        ("spectrum", "30,0.5\n50,1.1250\n", "30;0.5\n50;1.125\n"),
        ("spectrum", SPECTRUM, '"count" "energy"\n"1" 30 20\n"2" 90 40\n"3" 50 60\n'),
        ("angles", ANGLES, "Angle(deg)\n1: 0\n2: 45\n3: 90\n"),
        ("waveform", PULSE, "timeMs,value\n0,0\n250,1.5\n500,-2.25\n1000,0\n"),
        ("attenuation", ATTENUATION, NIST),
        ("attenuation", ATTENUATION, "m2/kg,ENERGY (MEV)\n120,.001\n2.6,.01\n8,.01\n.025,.125\n"),
        ("waveform", PULSE, "time (ms),field\n0,0\n250,1.5\n500,-2.25\n1000,0\n"),
        ("waveform", PULSE, "B (mT);t [µs]\n0;0\n1,5;250000\n-2,25;500000\n0;1000000\n"),
        ("waveform", PULSE, "Zeit_ns Wert\n0 0\n2.5e8 1.5\n5e8 −2.25\n1e9 0\n"),
        ("waveform", "0,-4.5\n1,0\n", "time field\n0 −4.5\n1 0\n"),
        ("angles", ANGLES, "angle (deg)\n0\n45\n90\n"),
        ("angles", ANGLES, "Angles in degrees\n0\n45\n90\n"),
        ("angles", ANGLES, "view,theta_°,file\n1,0,a.tif\n2,45,b.tif\n3,90,c.tif\n"),
        ("angles", ANGLES, ANGLES.replace("\n", " ")),
        ("angles", "0.25\n0.5\n", "angle\n0,25\n0,5\n"),
        (
            "materials",
            MATERIALS,
            "id;ρ (g/cm³);c_p [kJ/kgK];λ (W/m°C)\n0;7,9;0,48;15\n1;3,2;0,7;120\n",
        ),
        ("materials", MATERIALS, "k (W m-1 K-1),capacity_kJ_m3K,id\n15,3792,0\n120,2240,1\n"),
        (
            "materials",
            MATERIALS,
            "label,k,density (Mg/m3),Heat capacity (J/gK)\n0,15,7.9,0.48\n1,120,3.2,0.7\n",
        ),
        (
            "motion",
            MOTION,
            "view,rz_deg,ry,rx,x (cm),y,z,note\n0,0,0,0,0,0,0,a\n1,90,0,0,0.5,0,0,b\n",
        ),
        ("motion", MOTION, "view,x,y,z,x,y,z\n" + MOTION),
        ("motion", "1,0,0,0,1,0,0,0\n", "view,mesh,x,y,z,rx,ry,rz\n0,1,0,0,1,0,0,0\n"),
        (
            "vectors",
            "0,-1,0,0,0,0,5,0,0,0,0,5\n",
            "vZ,vY,vX,uX,uY,uZ,dX,dY,dZ,rayX,rayY,rayZ\n5,0,0,5,0,0,0,0,0,0,-1,0\n",
        ),
        ("nodes", "0,0,9,5,4,1,1\n", "0.000,0.000,9.000,5.000,4.000,1.000,1.000\n"),
        ("nodes", "1,2,9,5,4,3,1\n", "host,age,bandwidth,memory,gpu,range,y,x\na,1,3,4,5,9,2,1\n"),
        ("summits", "10\n3\n", "name\tscore\tsummit\npeak 1\t7.5\t10\npeak 2\t9\t3\n"),
    ],
)
def test_it_equals_the_clean_one(name, plain, other, tmp_path):
    expected = figures(outcome(name, plain, tmp_path))
    assert figures(outcome(name, other, tmp_path)) == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("spectrum", '30,950\n50,"12,000"\n', "'12,000' may have a thousands separator"),
        ("spectrum", "30,5;950\n50;12.000\n", "'12.000' may have a thousands separator"),
        ("spectrum", "30;950\n50;1.125\n", "'1.125' may have a thousands separator"),
        ("nodes", "0 0 9.000 50 400 100 1\n", "'9.000' may have a thousands separator"),
        (
            "materials",
            "k;density;cp\n15;7.900;480\n120;3.200;700\n",
            "'7.900' may have a thousands",
        ),
        ("spectrum", "energy (erg),counts\n" + SPECTRUM, "the unit 'erg' of the column energy"),
        ("spectrum", "energy_furlongs,counts\n" + SPECTRUM, "the unit 'furlongs'"),
        ("spectrum", "Energies in MeV\n" + SPECTRUM, "a title has 'MeV'"),
        ("spectrum", "energy,counts,photons\n20,1,2\n", "both 'counts' and 'photons'"),
        ("spectrum", "Photon energy\n20 30\n40 90\n", "line 1 names columns"),
        ("spectrum", "20,40,60\n30,90,50\n", "its rows have 3 numbers"),
        ("spectrum", "2O,30\n40,90\n60,50\n", "line 1: '2O' is not a number"),
        ("spectrum", "20 ?\n40 90\n60 50\n", "line 1: '?' is not a number"),
        ("spectrum", "20;30\n40,90\n60,50\n", "line 1: '20;30' is not a number"),
        ("spectrum", "energy,counts\nsoft,few\n40,90\n", "line 2: 'soft' is not a number"),
        ("spectrum", SPECTRUM + "Total,170\n", "line 4: 'Total' is not a number"),
        ("spectrum", "20,30\n40,9,5\n60,50\n", "line 2: it has more cells"),
        ("attenuation", "0.001 1200\n1e5 0.03\n", "can hardly be in keV"),
        ("attenuation", "keV,Linear attenuation\n" + ATTENUATION, "no heading names attenuation"),
        ("materials", "k\trho\tcp\n15\t7.900\t480\n9\t3.200\t700\n", "'7.900' may have"),
        ("waveform", "index,value\n0,1\n1,5\n", "no heading names time"),
        ("motion", "view,x,y,z,yaw,pitch,roll\n" + MOTION, "no heading names rx"),
        ("motion", "view,x,y,z (cm),rx,ry,rz\n" + MOTION, "give x a unit too"),
        ("nodes", "id,x,y,range,gpu,memory,bandwidth\n0,0,9,5,4,1,1\n", "no heading names age"),
        ("summits", "name,score\na,5\nb,7\n", "no heading names summit"),
        ("angles", "# degrees\nangle\n0\n3\n", "a title has 'degrees'"),
        ("attenuation", "keV,mu (1/cm)\n" + ATTENUATION, "the unit '1/cm'"),
        ("waveform", "0,0.25,0.5,1\n0,1.5,-2,0\n", "its rows have 4 numbers"),
        ("waveform", "Zeit (Wochen),Wert\n" + PULSE, "the unit 'Wochen'"),
        ("angles", "angle\nN/A\n0.5\n", "line 2: 'N/A' is not a number"),
        ("angles", "O.5\n1\n", "line 1: 'O.5' is not a number"),
        ("angles", "angle (grad)\n0\n1\n", "the unit 'grad'"),
        ("angles", "0\n5\n10\n", "can hardly be radians"),
        ("angles", "\n".join(map(str, range(0, 360, 5))), "can hardly be radians"),
        ("angles", "\n".join(map(str, np.linspace(0, 180, 8))), "can hardly be radians"),
        ("motion", "0,0,0,0,0,0,0\n1,0,0,0,0,0,90\n", "can hardly be radians"),
        ("materials", "k (Btu/h ft F),capacity\n1,1\n2,3\n", "the unit 'Btu/h ft F'"),
        ("nodes", "x (km),y (km),range (m),gpu,memory,bandwidth,age\n0,0,9,5,4,1,1\n", "one unit"),
    ],
)
def test_one_that_could_be_misread_is_refused(name, text, cause, tmp_path):
    done = outcome(name, text, tmp_path)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_angles_without_a_unit_take_the_one_that_is_set(tmp_path):
    expected = figures(outcome("angles", ANGLES, tmp_path))
    assert figures(outcome("angles", "0\n45\n90\n", tmp_path, "angle_unit=deg")) == expected
    turns = figures(outcome("angles", "0\n45\n90\n", tmp_path, "angle_unit=rad"))
    assert turns == figures(outcome("angles", "rad\n0\n45\n90\n", tmp_path)) != expected


@pytest.mark.parametrize(
    ("name", "plain", "extension", "text"),
    [
        ("angles", ANGLES, ".tlt", "  0.00\n 45.00\n 90.00\n"),
        ("summits", "3\n3\n", ".narrowPeak", "chr1\t5\t50\tpeak\t9\t.\t2.5\t7\t4\t3\n" * 2),
    ],
)
def test_a_format_without_a_header_is_known_by_its_name(name, plain, extension, text, tmp_path):
    expected = figures(outcome(name, plain, tmp_path))
    reader = Reader(name, tmp_path)
    reader.words = [word.replace(".csv", extension) for word in reader.words]
    reader.sample.with_suffix(extension).write_text(text)
    assert figures(reader.run()) == expected


def test_several_turns_in_radians_need_no_unit(tmp_path):
    text = "\n".join(map(str, np.linspace(0, 10 * np.pi, 7, endpoint=False)))
    assert outcome("angles", text, tmp_path).returncode == 0


def test_a_coefficient_in_hertz_is_converted(tmp_path):
    def state(heading, value):
        reader = Reader("waveform", tmp_path)
        reader.words = ["run", "spin", "--set=wx=p.csv.gz", "--set=duration=1", "--set=step=0.01"]
        (reader.folder / "p.csv.gz").write_text(f"time,{heading}\n0,{value}\n1,{value}\n")
        return reader.run()

    assert figures(state("wx (kHz)", 0.002)) == figures(state("wx", 4 * math.pi))
    assert "the unit 'mT'" in state("field (mT)", 1).stderr


def test_celsius_becomes_kelvin_and_the_run_must_follow(tmp_path):
    table = "label,T {},k\n0,{},15\n0,{},25\n1,,120\n"
    kelvin, celsius = table.format("", 273.15, 773.15), table.format("(°C)", 0, 500)
    expected = figures(outcome("materials", kelvin, tmp_path, "initial=400"))
    assert figures(outcome("materials", celsius, tmp_path, "initial=400")) == expected
    assert "in kelvin too" in outcome("materials", celsius, tmp_path, "initial=20").stderr
