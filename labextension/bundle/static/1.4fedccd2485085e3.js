"use strict";(self.rspackChunkjazzlab=self.rspackChunkjazzlab||[]).push([[1],{24(a,r,e){var o=e(25),t=e.n(o),n=e(26),l=(e.n(n))()(t());l.push([a.id,`.jazzlab-Course {
  display: flex;
  flex-direction: column;
  background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size1);
}

.jazzlab-Course-bar {
  display: flex;
  flex-wrap: wrap;
  gap: 6px;
  padding: 6px 8px;
  border-bottom: var(--jp-border-width) solid var(--jp-border-color2);
}

.jazzlab-Course-bar button {
  padding: 2px 8px;
  border: var(--jp-border-width) solid var(--jp-border-color1);
  border-radius: 3px;
  background: var(--jp-layout-color2);
  color: inherit;
  cursor: pointer;
}

.jazzlab-Course-status:not(:empty) {
  padding: 6px 8px;
  background: rgba(33, 150, 243, 0.14);
  overflow-wrap: anywhere;
  white-space: pre-line;
}

.jazzlab-Course-progress {
  overflow: auto;
  padding: 8px;
}
`,""]),e.d(r,{},{A:l})},27(a,r,e){var o=e(25),t=e.n(o),n=e(26),l=(e.n(n))()(t());l.push([a.id,`.jazzlab-Goals {
  display: flex;
  flex-direction: column;
  --jp-code-font-size: 12px;
  background: var(--jp-layout-color1);
  color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size1);
}

/* Room for the two programs of a relational goal. */
.jazzlab-Goals.jazzlab-mod-opensWide {
  min-width: min(40vw, 620px) !important;
}

.jazzlab-Goals-bar {
  display: flex;
  flex-wrap: wrap;
  gap: 6px;
  align-items: center;
  padding: 6px 8px;
  border-bottom: var(--jp-border-width) solid var(--jp-border-color2);
}

.jazzlab-Goals-bar button,
.jazzlab-Label button {
  padding: 2px 8px;
  border: var(--jp-border-width) solid var(--jp-border-color1);
  border-radius: 3px;
  background: var(--jp-layout-color2);
  color: inherit;
  cursor: pointer;
}

.jazzlab-Goals-place {
  margin-left: auto;
  color: var(--jp-ui-font-color2);
}

.jazzlab-Goals-note:not(:empty) {
  padding: 6px 8px;
  background: rgba(255, 152, 0, 0.18);
}

.jazzlab-Goals-goal {
  overflow: auto;
  padding: 8px;
}

.jazzlab-Goals-suggestions:not(:empty) {
  flex: none;
  max-height: 45%;
  overflow: auto;
  padding: 8px;
  border-top: var(--jp-border-width) solid var(--jp-border-color2);
}

.jazzlab-Goals .jazzlab-tactic {
  color: var(--jp-content-link-color);
  cursor: pointer;
}

.jazzlab-shade-checked {
  background: rgba(76, 175, 80, 0.2);
}

/* Accepted, but not by this machine's EasyCrypt, or not kept for later cells. */
.jazzlab-shade-recorded,
.jazzlab-shade-passed {
  background: rgba(96, 125, 169, 0.2);
}

.jazzlab-shade-checking {
  background: rgba(171, 71, 188, 0.22);
}

.jazzlab-shade-edited,
.jazzlab-shade-stopped {
  background: rgba(255, 152, 0, 0.16);
  text-decoration: underline dotted rgb(230, 130, 0);
}

.jazzlab-shade-failed {
  background: rgba(244, 67, 54, 0.22);
  text-decoration: underline wavy rgb(229, 57, 53);
}

/* The sentence whose goal the panel shows. */
.jazzlab-sentence,
.jazzlab-sentence-failed {
  box-shadow: 0 2px 0 var(--jp-brand-color1);
}

.jazzlab-Label > div {
  margin: 5px 0 0 calc(var(--jp-cell-prompt-width) + var(--jp-cell-collapser-width));
  padding: 3px 8px;
  border-left: 3px solid var(--jp-warn-color1);
  background: rgba(255, 152, 0, 0.12);
  color: var(--jp-ui-font-color1);
  font-size: var(--jp-ui-font-size1);
}

[data-jazzlab-output='saved'] .jazzlab-Label > div,
[data-jazzlab-output='superseded'] .jazzlab-Label > div {
  border-color: var(--jp-border-color1);
  background: var(--jp-layout-color2);
}

.jazzlab-Label b {
  margin-right: 4px;
}

[data-jazzlab-output]:not([data-jazzlab-output='current']) :is(.jp-OutputArea, .jazzlab-Goals-goal) {
  filter: grayscale(1);
  opacity: 0.85;
}

/* The badges of a verdict that is no longer true. Outputs have only inline styles. */
[data-jazzlab-output]:not(
    [data-jazzlab-output='current'],
    [data-jazzlab-output='saved'],
    [data-jazzlab-output='superseded']
  )
  .jazzlab
  span[style*='border-radius'] {
  text-decoration: line-through;
}

[data-jazzlab-output='undone'] .jp-Cell-outputWrapper {
  display: none;
}

.jazzlab-CellLink {
  color: var(--jp-content-link-color);
  text-decoration: underline;
  cursor: pointer;
}

.jazzlab-Filter input {
  width: min(24em, 70%);
  margin: 4px 8px 4px 0;
  padding: 2px 6px;
  border: var(--jp-border-width) solid var(--jp-border-color1);
  background: var(--jp-input-active-background);
  color: var(--jp-ui-font-color1);
}

.jazzlab-result[hidden] {
  display: none !important;
}
`,""]),e.d(r,{},{A:l})},26(a){a.exports=function(a){var r=[];return r.toString=function(){return this.map(function(r){var e="",o=void 0!==r[5];return r[4]&&(e+="@supports (".concat(r[4],") {")),r[2]&&(e+="@media ".concat(r[2]," {")),o&&(e+="@layer".concat(r[5].length>0?" ".concat(r[5]):""," {")),e+=a(r),o&&(e+="}"),r[2]&&(e+="}"),r[4]&&(e+="}"),e}).join("")},r.i=function(a,e,o,t,n){"string"==typeof a&&(a=[[null,a,void 0]]);var l={};if(o)for(var i=0;i<this.length;i++){var p=this[i][0];null!=p&&(l[p]=!0)}for(var d=0;d<a.length;d++){var s=[].concat(a[d]);o&&l[s[0]]||(void 0!==n&&(void 0===s[5]||(s[1]="@layer".concat(s[5].length>0?" ".concat(s[5]):""," {").concat(s[1],"}")),s[5]=n),e&&(s[2]&&(s[1]="@media ".concat(s[2]," {").concat(s[1],"}")),s[2]=e),t&&(s[4]?(s[1]="@supports (".concat(s[4],") {").concat(s[1],"}"),s[4]=t):s[4]="".concat(t)),r.push(s))}},r}},25(a){a.exports=function(a){return a[1]}},18(a){var r=[];function e(a){for(var e=-1,o=0;o<r.length;o++)if(r[o].identifier===a){e=o;break}return e}function o(a,o){for(var t={},n=[],l=0;l<a.length;l++){var i=a[l],p=o.base?i[0]+o.base:i[0],d=t[p]||0,s="".concat(p," ").concat(d);t[p]=d+1;var c=e(s),u={css:i[1],media:i[2],sourceMap:i[3],supports:i[4],layer:i[5]};if(-1!==c)r[c].references++,r[c].updater(u);else{var b=function(a,r){var e=r.domAPI(r);return e.update(a),function(r){r?(r.css!==a.css||r.media!==a.media||r.sourceMap!==a.sourceMap||r.supports!==a.supports||r.layer!==a.layer)&&e.update(a=r):e.remove()}}(u,o);o.byIndex=l,r.splice(l,0,{identifier:s,updater:b,references:1})}n.push(s)}return n}a.exports=function(a,t){var n=o(a=a||[],t=t||{});return function(a){a=a||[];for(var l=0;l<n.length;l++){var i=e(n[l]);r[i].references--}for(var p=o(a,t),d=0;d<n.length;d++){var s=e(n[d]);0===r[s].references&&(r[s].updater(),r.splice(s,1))}n=p}}},20(a){var r={};a.exports=function(a,e){var o=function(a){if(void 0===r[a]){var e=document.querySelector(a);if(window.HTMLIFrameElement&&e instanceof window.HTMLIFrameElement)try{e=e.contentDocument.head}catch(a){e=null}r[a]=e}return r[a]}(a);if(!o)throw Error("Couldn't find a style target. This probably means that the value for the 'insert' parameter is invalid.");o.appendChild(e)}},22(a){a.exports=function(a){var r=document.createElement("style");return a.setAttributes(r,a.attributes),a.insert(r,a.options),r}},21(a,r,e){a.exports=function(a){var r=e.nc;r&&a.setAttribute("nonce",r)}},19(a){a.exports=function(a){if("u"<typeof document)return{update:function(){},remove:function(){}};var r=a.insertStyleElement(a);return{update:function(e){var o,t,n;o="",e.supports&&(o+="@supports (".concat(e.supports,") {")),e.media&&(o+="@media ".concat(e.media," {")),(t=void 0!==e.layer)&&(o+="@layer".concat(e.layer.length>0?" ".concat(e.layer):""," {")),o+=e.css,t&&(o+="}"),e.media&&(o+="}"),e.supports&&(o+="}"),(n=e.sourceMap)&&"u">typeof btoa&&(o+="\n/*# sourceMappingURL=data:application/json;base64,".concat(btoa(unescape(encodeURIComponent(JSON.stringify(n))))," */")),a.styleTagTransform(o,r,a.options)},remove:function(){var a;null===(a=r).parentNode||a.parentNode.removeChild(a)}}}},23(a){a.exports=function(a,r){if(r.styleSheet)r.styleSheet.cssText=a;else{for(;r.firstChild;)r.removeChild(r.firstChild);r.appendChild(document.createTextNode(a))}}},17(a,r,e){var o=e(18),t=e.n(o),n=e(19),l=e.n(n),i=e(20),p=e.n(i),d=e(21),s=e.n(d),c=e(22),u=e.n(c),b=e(23),z=e.n(b),v=e(24),f={};f.styleTagTransform=z(),f.setAttributes=s(),f.insert=p().bind(null,"head"),f.domAPI=l(),f.insertStyleElement=u(),t()(v.A,f),v.A&&v.A.locals&&v.A.locals;var j=e(27),h={};h.styleTagTransform=z(),h.setAttributes=s(),h.insert=p().bind(null,"head"),h.domAPI=l(),h.insertStyleElement=u(),t()(j.A,h),j.A&&j.A.locals&&j.A.locals}}]);