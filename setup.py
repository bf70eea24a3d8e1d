"""Hands setuptools the description, licence and requirements, whose one home is settings.ini."""

from configparser import ConfigParser

from setuptools import setup

ini = ConfigParser(default_section="none")
ini.read("settings.ini", encoding="utf-8")
settings = ini["DEFAULT"]

setup(
    description=settings["description"],
    license_expression=settings["license"],
    keywords=settings["keywords"].split(),
    python_requires=f">={settings['min_python']}",
    install_requires=settings["requirements"].strip().splitlines(),
    extras_require={name: lines.strip().splitlines() for name, lines in ini["extras"].items()},
)
