// What both labelling panels have round their uses: the saving status, the sense buttons, the tools and the prompt.

/** @import { Question } from "./overwrite.js" */
/** @import { Panel } from "./panel.js" */
import { element, renderIfChanged, span } from "../dom.js";

/** @typedef {[key: string, text: string, action: () => void, disabled?: boolean]} Tool */
/** @typedef {{ suggested?: string, given?: string | null, withDefinitions?: boolean }} ChoiceOptions */

export class Controls {
  status = element("span", { className: "status", role: "status" });
  choices = element("div", { className: "choices", role: "group", ariaLabel: "Senses" });
  tools = element("div", { className: "tools" });
  input = element("input", { maxLength: 2000, autocomplete: "off" });
  names = element("datalist", { id: "names" });

  /** @param {Panel<any, any>} panel */
  constructor(panel) {
    this.panel = panel;
    this.input.setAttribute("list", "names");
    const buttons = [element("button", {}, "Save"), panel.button("Esc", "Cancel", () => this.endPrompt())];
    this.prompt = element("form", { className: "prompt", hidden: true }, this.input, this.names, ...buttons);
  }

  /** All but the status, in the order of the page. */
  get rows() {
    return [this.choices, this.tools, this.prompt];
  }

  /**
   * Opens the one-line prompt in place of the tools.
   * @param {string} label
   * @param {string} value
   * @param {string[]} completions
   * @param {(text: string) => void} onSubmit
   */
  ask(label, value, completions, onSubmit) {
    Object.assign(this.input, { value, placeholder: label, ariaLabel: label });
    this.names.replaceChildren(...completions.map((name) => element("option", { value: name })));
    this.prompt.onsubmit = (event) => {
      event.preventDefault();
      this.endPrompt();
      this.panel.run(() => onSubmit(this.input.value.trim()));
    };
    this.prompt.hidden = false;
    this.tools.hidden = true;
    this.input.focus();
  }

  endPrompt() {
    this.prompt.hidden = true;
    this.tools.hidden = false;
    this.panel.focus();
  }

  /**
   * @param {Tool[]} ownTools  Those that only this kind of panel has.
   * @param {ChoiceOptions} [options]
   */
  draw(ownTools, options = {}) {
    const { outbox, question } = this.panel;
    const { state, text } = outbox.status();
    Object.assign(this.status, { textContent: text, title: text }).dataset.state = state;
    const disabled = !this.panel.editable().length;
    this.drawChoices(options, disabled);
    this.tools.classList.toggle("question", Boolean(question));
    if (question) this.drawQuestion(question);
    else this.drawTools(ownTools, disabled);
  }

  /**
   * @param {ChoiceOptions} options
   * @param {boolean} disabled
   */
  drawChoices({ suggested, given, withDefinitions }, disabled) {
    const { panel } = this;
    const senses = panel.senses();
    renderIfChanged(this.choices, [senses, suggested, given, disabled], () =>
      senses.map((sense) => {
        const button = panel.button(sense.key.toUpperCase(), panel.tag(sense.name), () => panel.answer(sense), {
          disabled,
          title: [sense.name, sense.definition].filter(Boolean).join(": "),
          className: sense.name === given ? "given" : sense.name === suggested ? "suggested" : "",
        });
        if (withDefinitions && sense.definition) button.append(span("definition", sense.definition));
        return button;
      }),
    );
  }

  /** @param {Question} question */
  drawQuestion({ text, answers, asked }) {
    renderIfChanged(this.tools, [text, asked], () => [
      element("span", { role: "alert" }, text),
      ...answers.map(([key, text, action]) => this.panel.button(key, text, action)),
    ]);
    this.tools.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {Tool[]} ownTools
   * @param {boolean} disabled
   */
  drawTools(ownTools, disabled) {
    const { panel } = this;
    const keys = panel.keys();
    const common = [
      ["N", panel.senses().some((sense) => !sense.key) ? "Other sense" : "New sense"],
      ["U", "Unsure"],
      ["X", "Not this word"],
      ["S", !disabled && panel.subjects().every((use) => use.starred) ? "Unstar" : "Star"],
      ["C", "Comment"],
    ].filter(([key]) => keys[key.toLowerCase()]);
    renderIfChanged(this.tools, [common, disabled, ownTools], () => [
      ...common.map(([key, text]) => panel.button(key, text, keys[key.toLowerCase()], { disabled })),
      ...ownTools.map(([key, text, action, off]) => panel.button(key, text, action, { disabled: Boolean(off) })),
    ]);
  }
}
