// A shipped text is edited in the teacher's language. Left alone, it is stored as it was.
import { pageData } from "../dom.js";

export const given = pageData("entry");

const words = new Map(Object.entries(given.words));

export const translated = (text) => words.get(text) ?? text;

export const original = (text) => [...words.keys()].find((key) => words.get(key) === text) ?? text;
