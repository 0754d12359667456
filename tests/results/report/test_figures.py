import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from annotator.core.pages.charts import Point
from annotator.results.report.figures import draw_figure
from annotator.results.sections.plots import Plot
from ml.refusal import Refusal

PLOT = Plot("Stance", ["中 🦉"], {"for": [Point(0.5, low=0.4, high=0.6)]}, "Share", (0, 1))


def make_font(path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((250, 500))
    pen.lineTo((500, 0))
    pen.closePath()
    font, names, glyph = FontBuilder(1000), [".notdef", "middle"], pen.glyph()
    font.setupGlyphOrder(names)
    font.setupCharacterMap({ord("中"): "middle"})
    font.setupGlyf(dict.fromkeys(names, glyph))
    font.setupHorizontalMetrics(dict.fromkeys(names, (600, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Wedge", "styleName": "Regular", "psName": "Wedge"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


def test_a_figure_takes_the_letters_that_it_lacks_from_the_systems_fonts(tmp_path, monkeypatch):
    fonts = [make_font(tmp_path / "wedge.ttf")]
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: fonts)
    assert b"Wedge" in draw_figure(PLOT, "pdf")


def test_without_a_font_no_letter_is_drawn_as_a_box(monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    with pytest.raises(Refusal, match="no font for “中”"):
        draw_figure(PLOT, "png")
    assert "中" in draw_figure(PLOT, "svg").decode()


def test_a_figure_prints_each_value_with_the_name_of_its_series():
    series = {"for": [Point(0.62, 0.5, 0.7)], "against": [Point(0.38, 0.3, 0.5)]}
    figure = draw_figure(Plot("Stance", ["north"], series, "Share", (0, 1)), "svg").decode()
    assert ">for: 62%<" in figure and ">against: 38%<" in figure
